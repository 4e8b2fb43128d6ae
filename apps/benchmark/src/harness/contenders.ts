export interface Contender {
  readonly name: string;
  /** A file of contenders/, without its ending. */
  readonly program: string;
  readonly args?: readonly string[];
  readonly credentials: 'pod' | 'kubeconfig';
  /** It imports the Kubewright of an earlier git revision, and not that of the working tree. */
  readonly fromBaseline?: boolean;
}

/** The one that the targets are about. */
export const KUBEWRIGHT: Contender = { name: 'kubewright', program: 'kubewright', credentials: 'pod' };
export const BASELINE: Contender = { ...KUBEWRIGHT, name: 'baseline', fromBaseline: true };
export const FLOOR: Contender = { name: 'floor', program: 'floor', credentials: 'pod' };
export const CLIENT_NODE: Contender = { name: 'client-node', program: 'client-node', credentials: 'kubeconfig' };
export const KEEP_ALIVE: Contender = { ...CLIENT_NODE, name: 'client-node-keep-alive', args: ['keep-alive'] };

export const CONTENDERS: readonly Contender[] = [
  FLOOR,
  KUBEWRIGHT,
  { ...KUBEWRIGHT, name: 'kubewright-kubeconfig', credentials: 'kubeconfig' },
  BASELINE,
  KEEP_ALIVE,
  CLIENT_NODE,
  { name: 'fluent-client', program: 'fluent-client', credentials: 'kubeconfig' },
];
