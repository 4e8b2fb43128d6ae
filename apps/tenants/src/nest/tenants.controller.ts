import {
  BadRequestException,
  Body,
  Controller,
  Get,
  HttpException,
  Inject,
  Post,
  ServiceUnavailableException,
} from '@nestjs/common';
import { ApiError, CachedReader, UNFENCED_CLIENT, type Frozen, type KubeClient } from 'kubewright';
import { z } from 'zod';
import { Tenant } from '../tenant.js';

const NewTenant = z.strictObject({
  name: z.string().regex(/^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$/, 'Use a name that a Namespace may have.'),
  plan: z.enum(['trial', 'production']),
  members: z.array(z.string()).optional(),
});

interface TenantSummary {
  name: string;
  plan: string;
  phase?: string;
}

/** Any replica serves both routes, whether it leads or stands by. */
@Controller('tenants')
export class TenantsController {
  constructor(
    @Inject(CachedReader) private readonly cache: CachedReader,
    @Inject(UNFENCED_CLIENT) private readonly client: KubeClient,
  ) {}

  @Get()
  async list(): Promise<TenantSummary[]> {
    try {
      return (await this.cache.list(Tenant)).map(summaryOf);
    } catch (error) {
      if ((error as Error).name !== 'UnfilledCacheError') throw error;
      throw new ServiceUnavailableException('The tenants have not been listed yet.');
    }
  }

  @Post()
  async create(@Body() body: unknown): Promise<TenantSummary> {
    const parsed = NewTenant.safeParse(body);
    if (!parsed.success) throw new BadRequestException(z.prettifyError(parsed.error));
    const { name, ...spec } = parsed.data;
    try {
      return summaryOf(await this.client.create(Tenant, { metadata: { name }, spec: { ...spec, namespace: name } }));
    } catch (error) {
      // These two are the caller's to mend. Any other refusal is the app's own fault.
      if (error instanceof ApiError && [409, 422].includes(error.code))
        throw new HttpException(error.message, error.code);
      throw error;
    }
  }
}

function summaryOf({ metadata, spec, status }: Frozen<Tenant>): TenantSummary {
  return { name: metadata.name, plan: spec.plan, phase: status?.phase };
}
