import type { Deployment } from 'kubewright/kinds';
import type { Shop } from './kinds.js';

export { Shop } from './kinds.js';
export declare function serverSpec(shop: Shop): NonNullable<Deployment['spec']>;
