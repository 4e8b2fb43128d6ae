import { Duplex } from 'node:stream';
import { ConnectionError } from '../client/http/failure.js';
import type { MessageSocket } from '../client/transport.js';
import { FORWARD_CHANNEL, messagesOf } from './channels.js';

/** Each channel begins with the number of the port. */
const PORT_BYTES = 2;

/** The bytes of one forwarded connection. `target` names the port and the Pod for messages. */
export function forwardedConnection(socket: MessageSocket, target: string): Duplex {
  const connection = new Duplex({
    allowHalfOpen: false,
    read: () => void socket.resume(),
    write(chunk: Buffer, _encoding, done): void {
      const messages = messagesOf(FORWARD_CHANNEL.data, chunk);
      const last = messages.pop();
      for (const message of messages) socket.write(message);
      if (last) socket.write(last, done);
      else done();
    },
    final: (done) => void socket.end(done),
    destroy(error, done): void {
      socket.destroy();
      done(error);
    },
  });
  // The operator may stop while nobody listens, and that must not end the process.
  connection.on('error', () => undefined);

  const toSkip = new Map<number | undefined, number>();
  socket.on('data', (message: Buffer) => {
    const channel = message[0];
    const skip = toSkip.get(channel) ?? PORT_BYTES;
    toSkip.set(channel, Math.max(0, skip - (message.length - 1)));
    const data = message.subarray(1 + skip);
    if (data.length === 0) return;
    if (channel === FORWARD_CHANNEL.error) {
      connection.destroy(new Error(`Forwarding to ${target} failed: ${data.toString()}`));
    } else if (channel === FORWARD_CHANNEL.data && !connection.push(data)) {
      socket.pause();
    }
  });
  socket.on('end', () => {
    const cut = `The connection to ${target} was cut.`;
    if (socket.wasCut) connection.destroy(new ConnectionError(cut, { code: 'ECONNRESET', stale: false }));
    else connection.push(null);
  });
  socket.on('error', (error) => connection.destroy(error));
  return connection;
}
