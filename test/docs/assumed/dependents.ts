import type { Deployment, Pod } from 'kubewright/kinds';
import type { WebPage } from './kinds.js';

export { WebPage } from './kinds.js';
export declare function serverSpec(page: WebPage): Deployment['spec'];
export declare function podSpec(page: WebPage): Pod['spec'];
export declare class Dns {
  find(id: string): Promise<{ host: string } | null>;
  put(id: string, record: { host: string }): Promise<void>;
  remove(id: string): Promise<void>;
}
