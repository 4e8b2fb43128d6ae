import { OperatorFactory } from 'kubewright';
import { AppModule } from './app.module.js';

// Off unless asked for, since it takes rights on every CRD in the cluster.
const installCrds = process.argv.includes('--install-crds');

const operator = await OperatorFactory.create(AppModule, { installCrds });
await operator.enableShutdownHooks().start();
