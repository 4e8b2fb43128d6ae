import { widgetBundle } from '../fixtures/bundles.js';
import { controller, moduleOf } from '../fixtures/declare.js';

// An app with a dependent of any kind. The command loads it.

const rbac = [{ apiGroups: [''], resources: ['secrets'], verbs: ['*'] }];

export const AppModule = moduleOf({
  controllers: [controller({ dependents: [widgetBundle({ garbageCollected: false })], rbac })],
});
