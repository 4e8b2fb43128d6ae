import type { TestCluster } from 'kubewright/testing';

export declare const cluster: TestCluster;
