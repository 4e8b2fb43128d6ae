import { LazyServiceIdentifier } from 'inversify';
import type { InjectionMark } from '../metadata.js';

// inversify exports no reader for what its decorators record. A test pins this key and these shapes.
const CLASS_METADATA = '@inversifyjs/core/classMetadataReflectKey';
const MULTIPLE = 0;
const SINGLE = 1;
const UNMANAGED = 2;

interface Element {
  kind: number;
  value?: unknown;
  optional?: boolean;
  name?: unknown;
  tags?: Map<unknown, unknown>;
  isFromTypescriptParamType?: boolean;
}

interface ClassMetadata {
  constructorArguments: (Element | undefined)[];
  properties: Map<string | symbol, Element>;
  lifecycle: { postConstructMethodNames: Set<unknown>; preDestroyMethodNames: Set<unknown> };
  scope?: 'Singleton' | 'Request' | 'Transient';
}

/** What inversify's own decorators say of one class, in our terms. */
export interface InversifyMetadata {
  readonly marks: InjectionMark[];
  readonly unmanaged: (number | string | symbol)[];
  readonly scope?: 'singleton' | 'reconcile';
  readonly unsupported: { decorator: string; fix: string }[];
}

export function inversifyMetadata(target: object): InversifyMetadata {
  const recorded = Reflect.getOwnMetadata(CLASS_METADATA, target) as ClassMetadata | undefined;
  const scope = recorded?.scope && (recorded.scope === 'Request' ? 'reconcile' : 'singleton');
  const result: InversifyMetadata = { marks: [], unmanaged: [], unsupported: [], scope };
  if (!recorded) return result;
  const refuse = (decorator: string, fix: string): unknown => result.unsupported.push({ decorator, fix });

  for (const [at, element] of [...recorded.constructorArguments.entries(), ...recorded.properties]) {
    // Parameter types that the compiler emitted are ignored: they would work under tsc and break under tsx or esbuild.
    if (!element || element.isFromTypescriptParamType) continue;
    if (element.kind === UNMANAGED) result.unmanaged.push(at);
    if (element.kind === MULTIPLE) refuse('@multiInject', 'Provide the list from a factory, and inject that.');
    if (element.name !== undefined || element.tags?.size) refuse('@named or @tagged', 'Give each its own token.');
    if (element.optional) result.marks.push({ decorator: 'Optional', at, misplaced: false });
    if (element.kind === SINGLE || element.kind === MULTIPLE) {
      const token = LazyServiceIdentifier.is(element.value) ? element.value.unwrap() : element.value;
      result.marks.push({ decorator: 'Inject', token, at, misplaced: false });
    }
  }
  if (recorded.lifecycle.postConstructMethodNames.size) refuse('@postConstruct', 'Use `onModuleInit`.');
  if (recorded.lifecycle.preDestroyMethodNames.size) refuse('@preDestroy', 'Use `onModuleDestroy`.');
  if (recorded.scope === 'Transient') refuse("'Transient' scope", "Use @Injectable({ scope: 'reconcile' }).");
  return result;
}
