import { Controller, Get, Inject } from '@nestjs/common';
import { HealthCheckService, HealthIndicatorService, type HealthCheckResult } from '@nestjs/terminus';
import type { Operator } from 'kubewright';
import { OPERATOR } from 'kubewright/nest';

/** For a pod's liveness and readiness probes. */
@Controller('health')
export class HealthController {
  constructor(
    @Inject(OPERATOR) private readonly operator: Operator,
    @Inject(HealthCheckService) private readonly health: HealthCheckService,
    @Inject(HealthIndicatorService) private readonly indicators: HealthIndicatorService,
  ) {}

  @Get('live')
  live(): Promise<HealthCheckResult> {
    return this.check('live');
  }

  @Get('ready')
  ready(): Promise<HealthCheckResult> {
    return this.check('ready');
  }

  private check(aspect: 'live' | 'ready'): Promise<HealthCheckResult> {
    const { [aspect]: isUp, leading, problems } = this.operator.health();
    const indicator = this.indicators.check('operator');
    return this.health.check([() => (isUp ? indicator.up({ leading }) : indicator.down({ problems }))]);
  }
}
