import { setImmediate } from 'node:timers/promises';
import { OperatorFactory, type OperatorOptions } from 'kubewright';
import { controller, moduleOf } from '../fixtures/declare.js';

// An operator in a process of its own, whose `reconcile` does the careless thing that a Widget's text names.

process.stdin.on('end', () => process.exit(2)).resume();
const options = JSON.parse(process.argv[2]!) as OperatorOptions;

const careless = controller(
  { name: 'careless' },
  {
    async reconcile({ spec }) {
      if (spec.text === 'reject') void Promise.reject(new Error('Nobody awaits this.'));
      if (spec.text === 'block later') await setImmediate();
      if (spec.text?.startsWith('block')) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, spec.size);
      return { status: { text: 'done' } };
    },
  },
);

await (await OperatorFactory.create(moduleOf({ controllers: [careless] }), options)).start();
