import type { AppDescription } from '../../description/description.js';

/** An app with a `namespaceSelector`, as it works while just these namespaces match. Any other app is unchanged. */
export function whileSelecting(description: AppDescription, selected: readonly string[]): AppDescription {
  if (description.namespaceSelector === undefined) return description;
  const controllers = description.controllers.map((controller) => ({
    ...controller,
    namespaces: controller.namespaces ?? selected,
    dependentNamespaces: controller.dependentNamespaces ?? selected,
    reads: controller.reads.map((read) => ({ ...read, namespaces: read.namespaces ?? selected })),
  }));
  const watches = description.watches?.map((watch) => ({ ...watch, namespaces: watch.namespaces ?? selected }));
  return { ...description, namespaces: description.namespaces ?? selected, controllers, watches };
}
