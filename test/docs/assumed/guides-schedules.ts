import type { TestCluster } from 'kubewright/testing';

export { Backup, ScheduledBackup } from '../../../apps/database/src/backup/backup.js';
export declare const cluster: TestCluster;
export declare const backup: { database: string; claimName: string };
