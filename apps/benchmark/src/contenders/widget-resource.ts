import { defineResource, type ResourceOf } from 'kubewright';
import * as z from 'zod';
import { WIDGET } from '../widget.js';

export const Widget = defineResource({
  ...WIDGET,
  spec: z.object({ text: z.string() }),
  status: z.object({ text: z.string() }),
});
export type Widget = ResourceOf<typeof Widget>;
