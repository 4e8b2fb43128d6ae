import { hasCode } from '../../core/src/internal.js';

/** Undefined when the server answers with one of these codes. */
export async function unless<T>(codes: readonly number[], request: Promise<T>): Promise<T | undefined> {
  try {
    return await request;
  } catch (error) {
    if (hasCode(error, ...codes)) return undefined;
    throw error;
  }
}
