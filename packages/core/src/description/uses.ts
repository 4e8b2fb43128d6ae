import type {
  AnyKindDependentDescription,
  AppDescription,
  ControllerDescription,
  KindUse,
  KubeDependentDescription,
  RemoteDependentDescription,
} from './description.js';

/** Every declared use of a kind in the operator's own cluster. `optional` says that the app runs without it. */
export function usesOf({
  controllers,
  finalizers,
  watches,
  webhooks,
}: AppDescription): (KindUse & { optional?: boolean })[] {
  return [
    ...controllers,
    ...finalizers,
    ...controllers.flatMap(kubeDependentsOf),
    // A finalizer reads only what the controllers of its kind do.
    ...controllers.flatMap(({ reads }) => reads),
    ...(watches ?? []),
    ...(webhooks?.admissions ?? []),
    ...(webhooks?.conversions ?? []).flatMap(({ from, to }) => [to, from]),
  ];
}

/** Those in the primary's cluster whose kind is declared. */
export function kubeDependentsOf({ dependents }: ControllerDescription): KubeDependentDescription[] {
  return dependents.filter((one): one is KubeDependentDescription => one.anyKind === false && !one.cluster);
}

/** Those in the primary's cluster. */
export function anyKindDependentsOf({ dependents }: ControllerDescription): AnyKindDependentDescription[] {
  return dependents.filter((one): one is AnyKindDependentDescription => one.anyKind === true && !one.cluster);
}

/** Those in other clusters, of a declared kind or of any. */
export function remoteDependentsOf({ dependents }: ControllerDescription): RemoteDependentDescription[] {
  return dependents.filter((one): one is RemoteDependentDescription => one.cluster !== undefined);
}
