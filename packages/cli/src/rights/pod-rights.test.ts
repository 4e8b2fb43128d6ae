import { expect, it } from '@jest/globals';
import { Inject, Pods, type ControllerOptions } from 'kubewright';
import { controller, moduleOf } from '../../../../test/support/fixtures/declare.js';
import { planApp } from '../../../core/src/app/plan.js';
import { rbacWarnings } from '../generate/warnings.js';
import { rightsOf } from '../../../core/src/internal.js';

class Shell {
  constructor(@Inject(Pods) readonly pods: Pods) {}
}

function granted(providers: (typeof Shell)[], rbac: ControllerOptions['rbac'] = []) {
  const app = moduleOf({ controllers: [controller({ rbac })], providers });
  const { description } = planApp(app, { namespaces: ['shop'], env: {} });
  const rights = rightsOf(description).filter(({ resource }) => resource.startsWith('pods'));
  return {
    rights: rights.map(({ verb, resource, namespace }) => `${verb} ${resource} ${namespace}`),
    warnings: rbacWarnings(description),
  };
}

it('grants nothing on Pods to an app that does not inject Pods', () => {
  expect(granted([])).toEqual({ rights: [], warnings: [] });
});

it('grants what each method of Pods needs where the app works, and warns of it', () => {
  const { rights, warnings } = granted([Shell]);
  expect(rights).toEqual([
    'get pods/log shop',
    'create pods/eviction shop',
    'get pods/exec shop',
    'create pods/exec shop',
    'get pods/portforward shop',
    'create pods/portforward shop',
  ]);
  expect(warnings).toEqual([expect.stringContaining('injects Pods')]);
});

it('grants only what is stated, once the app states any of it', () => {
  const rbac = [{ apiGroups: [''], resources: ['pods/log'], verbs: ['get'] }];
  expect(granted([Shell], rbac)).toEqual({ rights: ['get pods/log shop'], warnings: [] });
});
