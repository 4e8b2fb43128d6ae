import type { ExecResult } from '../../api/pods.js';
import { field } from '../../base/json.js';
import { decodeBody } from '../client/http/body.js';
import { ConnectionError } from '../client/http/failure.js';
import { MAX_RESPONSE_BYTES, MEBIBYTE, TooLargeError } from '../client/limits.js';
import type { MessageSocket } from '../client/transport.js';
import { EXEC_CHANNEL, messagesOf } from './channels.js';

/** Feeds a command its input, and reads until the server closes. `pod` names the Pod for messages. */
export async function runCommand(socket: MessageSocket, pod: string, stdin: string | undefined): Promise<ExecResult> {
  if (stdin !== undefined) {
    for (const message of messagesOf(EXEC_CHANNEL.stdin, Buffer.from(stdin))) socket.write(message);
    socket.write(Buffer.of(EXEC_CHANNEL.close, EXEC_CHANNEL.stdin));
  }
  const received = new Map<number | undefined, Buffer[]>(Object.values(EXEC_CHANNEL).map((channel) => [channel, []]));
  let size = 0;
  for await (const message of socket as AsyncIterable<Buffer>) {
    size += message.length;
    if (size > MAX_RESPONSE_BYTES) {
      throw new TooLargeError(
        `The command in ${pod} was given up: its output passed the limit of ${MAX_RESPONSE_BYTES / MEBIBYTE} MiB. ` +
          'It may still be running. Have it write to a file instead.',
      );
    }
    received.get(message[0])?.push(message.subarray(1));
  }
  // A message may end inside a character, so each channel is decoded whole.
  const textOf = (channel: number): string => Buffer.concat(received.get(channel)!).toString();
  const exitCode = exitCodeOf(decodeBody(textOf(EXEC_CHANNEL.status)), pod);
  return { stdout: textOf(EXEC_CHANNEL.stdout), stderr: textOf(EXEC_CHANNEL.stderr), exitCode };
}

function exitCodeOf(status: unknown, pod: string): number {
  if (field(status, 'status') === 'Success') return 0;
  if (field(status, 'status') !== 'Failure') {
    const message = `The connection to ${pod} ended before the command's exit code arrived. The command may have run, or may still be running.`;
    throw new ConnectionError(message, { code: 'ECONNRESET', stale: false });
  }
  const causes = field(field(status, 'details'), 'causes');
  const exit: unknown = Array.isArray(causes) && causes.find((cause) => field(cause, 'reason') === 'ExitCode');
  const code = String(field(exit, 'message'));
  if (field(status, 'reason') === 'NonZeroExitCode' && /^-?[1-9]\d*$/.test(code)) return Number(code);
  throw new Error(`The command in ${pod} gave no exit code: ${String(field(status, 'message') ?? 'no reason given')}`);
}
