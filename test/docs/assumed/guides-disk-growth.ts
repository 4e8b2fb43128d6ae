import type { StatefulSet } from 'kubewright/kinds';
import type { Shop } from './kinds.js';

export { Shop } from './kinds.js';
export declare function membersSpec(shop: Shop): NonNullable<StatefulSet['spec']>;
