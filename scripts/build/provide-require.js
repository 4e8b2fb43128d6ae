// winston, prom-client and other CommonJS libraries call `require` for Node's own modules. When esbuild bundles an app
// into an ES module, it leaves them a `require` that throws unless there is a global one. This file provides that one.
// Anywhere else it does nothing: an ES module that is not bundled has no `require`, and in CommonJS the call succeeds.
/* global require */
if (typeof require === 'function') {
  try {
    // eslint-disable-next-line @typescript-eslint/no-require-imports
    require('node:path');
  } catch {
    // The bundle is the running program. `import.meta` would be a syntax error where this file is turned into CommonJS.
    const program = process.getBuiltinModule('node:path').resolve(process.argv[1] ?? 'program');
    globalThis.require = process.getBuiltinModule('node:module').createRequire(program);
  }
}

export {};
