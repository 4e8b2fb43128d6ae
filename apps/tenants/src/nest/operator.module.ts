import { Module, type OperatorOptions } from 'kubewright';
import { AppModule } from '../app.module.js';
import { Tenant } from '../tenant.js';
import { Timing } from './timing.interceptor.js';

/** The operator's side of the Nest app. It loads no Nest, so the command `kubewright` can read it. */
@Module({ imports: [AppModule], interceptors: [Timing] })
export class OperatorModule {}

export const operatorOptions: OperatorOptions = {
  // No controller creates a Tenant, so the generated roles must be told that the REST endpoint does.
  controllers: { 'tenant-audit': { rbac: [{ apiGroups: [Tenant.group], resources: ['tenants'], verbs: ['create'] }] } },
};
