// The types with a JSON form of their own, which the OpenAPI document does not spell out.

import * as z from 'zod/v4';

const QUANTITY = /^[+-]?(?:\d+(?:\.\d*)?|\.\d+)(?:[KMGTPE]i|[numkMGTPE]|[eE][+-]?\d+)?$/;

/** An amount such as '500m', '1.5Gi' or 2. It parses to a string, which is how the built-in kinds hold one. */
export const Quantity = z
  .union([z.int(), z.string().regex(QUANTITY, "Expected a quantity, such as '500m' or '1.5Gi'")])
  // Unlike a transform, this is allowed in a status, where the value is a string already.
  .overwrite(String) as z.ZodType<string, number | string>;
/** An amount such as '500m' or '1.5Gi'. */
export type Quantity = z.output<typeof Quantity>;

/** A number or a name, as for a port, or a number or a percentage. */
export const IntOrString: z.ZodType<number | string, number | string> = z.union([z.int32(), z.string()]);
/** A number or a name, as for a port, or a number or a percentage. */
export type IntOrString = z.output<typeof IntOrString>;
