import { PersistentVolumeClaim } from 'kubewright/kinds';
import { controller, dependent, moduleOf } from '../fixtures/declare.js';
import { configMap } from '../fixtures/dependents.js';

// An app with one claim that a null can delete, and two that it cannot. The command loads it.

const config = configMap();
const desired = () => [];
const resource = PersistentVolumeClaim;
const dependents = [
  config,
  dependent({ name: 'exposed', resource, dependsOn: [config] }, { desired }),
  dependent({ name: 'guarded', resource, dependsOn: [config] }, { desired, shouldRetain: () => true }),
  dependent({ name: 'alone', resource }, { desired }),
];

export const AppModule = moduleOf({ controllers: [controller({ dependents })] });
