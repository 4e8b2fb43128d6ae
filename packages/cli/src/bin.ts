#!/usr/bin/env node
import { Console } from 'node:console';
import { messageOf } from '../../core/src/internal.js';
import { main } from './program.js';
import { showError } from './warn.js';

const { stdin, stdout, stderr, env } = process;

// Standard output is for data, and the user's module may log while it loads.
globalThis.console = new Console(stderr);
// A reader such as `head` may leave early.
stdout.on('error', (error: NodeJS.ErrnoException) => {
  if (error.code !== 'EPIPE') throw error;
});

// Node exits with 1 on a stray error, and so may the user's module. A script would mistake that code for findings.
const endedEarly = (): void => {
  showError('The command was cut short, perhaps by code in the module.', process);
  process.exitCode = 2;
};
process.on('exit', endedEarly);
process.on('uncaughtException', (error) => {
  showError(messageOf(error), process);
  process.exit(2);
});

const code = await main(process.argv.slice(2), { stdin, stdout, stderr, env, cwd: process.cwd() });

// The user's module may hold a connection or a timer, which would keep the process alive.
await Promise.all([stdout, stderr].map((stream) => new Promise((resolve) => stream.write('', resolve))));
process.off('exit', endedEarly).exit(code);
