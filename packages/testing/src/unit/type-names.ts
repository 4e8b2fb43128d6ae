import { createTypeResolver, type Env, type AppDescription, type TypeResolver } from '../../../core/src/internal.js';
import { testEnv } from '../module/test-env.js';

const NO_APP: AppDescription = Object.freeze({
  controllers: [],
  finalizers: [],
  installCrds: false,
  shutdownTimeout: 0,
});

/** Outside an app no controller renames a type. */
export function ownNamesResolver(env: Env = testEnv()): TypeResolver {
  return createTypeResolver(NO_APP, env);
}
