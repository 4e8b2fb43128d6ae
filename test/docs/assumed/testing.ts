import { defineResource, type Reconciler, type ResourceOf, type ResourceType } from 'kubewright';
import { z } from 'zod';

export { readFileSync } from 'node:fs';
export { parse } from 'yaml';
export { AppModule } from '../../../apps/webpage/src/app.module.js';
export { WebPage } from '../../../apps/webpage/src/web-page.js';
export { WebPageController } from '../../../apps/webpage/src/web-page.controller.js';
export { Dns } from './testing/example.js';
export { WebPageConverter, WebPageV1alpha1 } from '../../../apps/webpage/src/web-page-v1alpha1.js';
export { WebPageValidator } from '../../../apps/webpage/src/web-page.validator.js';

export declare const Issuer: ResourceType;
export declare const ServiceMonitor: ResourceType;
export const Widget = defineResource({ group: 'example.com', version: 'v1', kind: 'Widget', spec: z.object({}) });
export type Widget = ResourceOf<typeof Widget>;
export type Self = Reconciler<Widget> & { accounts: Accounts };
export declare class Accounts {
  has(name: string): Promise<boolean>;
  create(name: string): Promise<void>;
  grant(name: string): Promise<void>;
  list(): object[];
}
export declare class FakeAccounts extends Accounts {}
