import { hasCurrentData, hasCurrentStatus, isOwnedBy, type ConfigMap, type Widget } from '../widget.js';

export interface State {
  /** The text that each Widget was last given, by name. */
  readonly texts: ReadonlyMap<string, string>;
  readonly widgets: ReadonlyMap<string, Widget>;
  readonly configMaps: ReadonlyMap<string, ConfigMap>;
}

/** All that keeps a namespace from being converged. */
export function problemsOf({ texts, widgets, configMaps }: State): string[] {
  const problems: string[] = [];
  for (const [name, text] of texts) {
    const [widget, configMap] = [widgets.get(name), configMaps.get(name)];
    if (widget?.spec.text !== text) {
      problems.push(`Widget ${name} is gone or was changed`);
      continue;
    }
    if (!hasCurrentStatus(widget)) problems.push(`Widget ${name} has the status ${JSON.stringify(widget.status)}`);
    if (!configMap) {
      problems.push(`ConfigMap ${name} is missing`);
      continue;
    }
    if (!hasCurrentData(configMap, widget)) problems.push(`ConfigMap ${name} holds ${JSON.stringify(configMap.data)}`);
    if (!isOwnedBy(configMap, widget)) problems.push(`ConfigMap ${name} is not owned by its Widget`);
  }
  for (const name of configMaps.keys()) if (!texts.has(name)) problems.push(`ConfigMap ${name} has no Widget`);
  return problems;
}
