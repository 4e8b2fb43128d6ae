// Decides what a refusal in one of a confined operator's namespaces means, and words it. Nothing here sends a request.

/** 'unknown' when the operator may not read the Namespace. */
export type NamespacePhase = 'active' | 'terminating' | 'absent' | 'unknown';

export interface NamespaceFacts {
  readonly phase: NamespacePhase;
  /** How many of the operator's watches in the namespace are no longer allowed. */
  readonly denied: 'none' | 'some' | 'all';
  /** A list in the namespace has succeeded since the start, or the namespace was found deleted. */
  readonly knownBefore: boolean;
  /** A watch in another namespace is not refused. */
  readonly othersWork: boolean;
}

export interface NamespaceLoss {
  readonly phase: NamespacePhase;
  /** The operator goes on without the namespace, and stays ready. */
  readonly tolerated: boolean;
}

const SHOWN = 10;

/** Undefined for what is only a missing right, which fails readiness. */
export function judgeLoss({ phase, denied, knownBefore, othersWork }: NamespaceFacts): NamespaceLoss | undefined {
  if (denied === 'none') return undefined;
  if (phase === 'absent' || phase === 'terminating') return { phase, tolerated: true };
  // A deletion takes the whole Role. The namespace may have been made again since, so 'active' does not rule that out.
  return denied === 'all' && knownBefore ? { phase, tolerated: othersWork } : undefined;
}

/** `held` names the objects in the namespace that carry one of the operator's finalizers. */
export function describeLoss(namespace: string, { phase, tolerated }: NamespaceLoss, held: readonly string[]): string {
  const more = held.length > SHOWN ? ` and ${held.length - SHOWN} more` : '';
  const stuck =
    `its deletion waits for the operator's finalizers on ${held.slice(0, SHOWN).join(', ')}${more}. ` +
    'To free them, apply the output of `kubewright generate rbac --for-cleanup` until the namespace has gone. ' +
    '`kubewright doctor` prints the commands.';
  const lost = `The operator has lost all its rights in the namespace ${namespace}`;
  const sentences = {
    absent: [
      `The namespace ${namespace} does not exist.`,
      "Take it out of the operator's namespaces, or create it and apply the operator's roles again.",
    ],
    terminating: [
      `The namespace ${namespace} is being deleted, and the operator's rights in it have gone.`,
      held.length > 0 && `So ${stuck}`,
    ],
    active: [`${lost}, which may have been deleted and made again.`, "Apply the operator's roles again."],
    unknown: [
      `${lost}, as happens when a namespace is deleted.`,
      held.length > 0 && `If so, ${stuck}`,
      "If the namespace is in use, apply the operator's roles again.",
    ],
  }[phase];
  return [...sentences, tolerated && 'Work in other namespaces goes on.'].filter(Boolean).join(' ');
}
