import {
  groupKindOf,
  type KindNames,
  type AppDescription,
  type ControllerDescription,
  type HandlerDescription,
} from '../../../core/src/internal.js';

/** Kinds are rounded, controllers framed and external dependents cylinders. Node ids never come from a name. */
export function mermaidOf({ controllers, finalizers, webhooks }: AppDescription): string {
  const { admissions = [], conversions = [] } = webhooks ?? {};
  const handlers = [...controllers, ...finalizers];
  const used = [
    ...handlers.flatMap((handler) => [handler, ...handler.reads]),
    ...admissions,
    ...conversions.map(({ to }) => to),
  ].map(({ names }) => names);
  const kinds = [...new Set(used.map(groupKindOf))];
  const kindId = (names: KindNames): string => `k${kinds.indexOf(groupKindOf(names))}`;
  const readsOf = ({ reads }: HandlerDescription, id: string): string[] => [
    ...new Set(reads.map(({ names }) => `${id} -. reads .-> ${kindId(names)}`)),
  ];

  const lines = [
    ...kinds.map((kind, index) => `k${index}([${label(kind)}])`),
    ...controllers.flatMap((controller, index) => {
      const id = `c${index}`;
      return [
        `${id}[[${label(controller.name)}]]`,
        `${kindId(controller.names)} ${controller.observer ? '-. observed by .->' : '==>'} ${id}`,
        ...dependentsOf(controller, id),
        ...readsOf(controller, id),
      ];
    }),
    ...finalizers.flatMap(({ name, names }, index) => [
      `f${index}{{${label(name)}}}`,
      `${kindId(names)} -- finalized by --> f${index}`,
    ]),
    ...admissions.flatMap(({ name, names, hasMutate, hasValidate }, index) => {
      const verbs = [hasMutate && 'mutates', hasValidate && 'validates'].filter(Boolean).join(' and ');
      return [`a${index}[/${label(name)}/]`, `a${index} -- ${verbs} --> ${kindId(names)}`];
    }),
    ...conversions.flatMap(({ from, to }, index) => [
      `v${index}([${label(from.names.kind, from.names.version)}])`,
      `v${index} <-- converts --> ${kindId(to.names)}`,
    ]),
  ];
  return ['flowchart LR', ...lines.map((line) => `  ${line}`), ''].join('\n');
}

function dependentsOf({ dependents }: ControllerDescription, controllerId: string): string[] {
  const idOf = (name: string): string => `${controllerId}d${dependents.findIndex((one) => one.name === name)}`;
  return dependents.flatMap((dependent) => {
    const { name, dependsOn } = dependent;
    const shape = dependent.external
      ? `[(${label(name, 'external')})]`
      : `[${label(name, dependent.anyKind ? 'any kind' : dependent.names.kind)}]`;
    const parents = dependsOn.length > 0 ? dependsOn.map(idOf) : [controllerId];
    return [idOf(name) + shape, ...parents.map((parent) => `${parent} --> ${idOf(name)}`)];
  });
}

/** Mermaid reads HTML, Markdown and its own directives inside quotes, so all but plain characters become entities. */
export function label(...lines: string[]): string {
  const text = lines.map((line) => line.replace(/[^\p{L}\p{N} ./-]/gu, (character) => `#${character.codePointAt(0)};`));
  return `"${text.join('<br>')}"`;
}
