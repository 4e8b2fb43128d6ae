import { once } from 'node:events';
import { OperatorFactory, type OperatorOptions } from 'kubewright';
import { Version2 } from './rollback-app.js';

// Runs until its standard input ends, and then finishes its runs.

const operator = await OperatorFactory.create(Version2, JSON.parse(process.argv[2]!) as OperatorOptions);
await operator.start();
await once(process.stdin.resume(), 'end');
await operator.stop();
