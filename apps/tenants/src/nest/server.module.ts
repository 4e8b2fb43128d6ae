import { Module, type DynamicModule } from '@nestjs/common';
import { TerminusModule } from '@nestjs/terminus';
import type { OperatorOptions } from 'kubewright';
import { KubewrightModule } from 'kubewright/nest';
import { HealthController } from './health.controller.js';
import { OperatorModule, operatorOptions } from './operator.module.js';
import { TenantsController } from './tenants.controller.js';

/** The root of the Nest app. */
@Module({ imports: [TerminusModule], controllers: [TenantsController, HealthController] })
export class ServerModule {
  static forRoot(options: OperatorOptions = {}): DynamicModule {
    const operator = KubewrightModule.forRoot({
      module: OperatorModule,
      options: { ...operatorOptions, ...options },
      isGlobal: true,
      retryStart: true,
      useNestLogger: true,
    });
    return { module: ServerModule, imports: [operator] };
  }
}
