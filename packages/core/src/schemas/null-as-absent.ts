import type { z } from 'zod/v4';

/** For a field that the server sends as null when it is not set, although its type in `kubewright/kinds` has no null. */
export function nullAsAbsent<T extends z.ZodType>(schema: T): z.ZodOptional<T> {
  const tolerant: z.ZodType = schema.nullable().optional();
  return tolerant.overwrite((value) => value ?? undefined).meta({ crd: { nullable: false } }) as z.ZodOptional<T>;
}
