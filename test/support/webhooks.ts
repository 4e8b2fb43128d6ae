import { Admission, type AdmissionHandler, type KubeObject } from 'kubewright';
import type { AdmissionOptions } from '../../packages/core/src/api/admission.js';
import type { Class } from '../../packages/core/src/api/class.js';
import { Widget } from './widgets.js';

/** Unless told otherwise, it is named 'policy' and admits Widgets. */
export function admission<T extends KubeObject = Widget, W = T>(
  options: Partial<AdmissionOptions<T, W>>,
  methods: AdmissionHandler<T, W>,
): Class {
  const name = `${options.name ?? 'policy'}Admission`;
  const target = { [name]: class {} }[name]!;
  Object.assign(target.prototype, methods);
  Admission({ name: 'policy', resource: Widget as never, ...options })(target);
  return target;
}
