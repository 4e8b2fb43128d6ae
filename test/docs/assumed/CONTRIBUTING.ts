export { sharedCluster } from '../../support/cluster.js';
export { errorEvent, startProxy } from '../../support/proxy/proxy.js';

export declare function createWidget(name: string): Promise<void>;
