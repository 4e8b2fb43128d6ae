/**
 * Use this in place of importing `node:http`. An import reads every export, and from Node.js 22 on, reading `WebSocket`
 * loads all of undici, which takes longer than loading the rest of the transport.
 */
export const http: typeof import('node:http') = process.getBuiltinModule('node:http');
