import { defineResource } from 'kubewright';
import type { TestingModule } from 'kubewright/testing';
import { z } from 'zod';

export declare const module: TestingModule;
export const Shop = defineResource({
  group: 'example.com',
  version: 'v1',
  kind: 'Shop',
  spec: z.object({ image: z.string() }),
});
