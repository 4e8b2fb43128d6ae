import { Duplex } from 'node:stream';
import { messagesOf, type MessageSocket } from '../../../core/src/internal.js';

/** The operator's end of a WebSocket whose other end is in this process. */
export class ScriptedSocket extends Duplex implements MessageSocket {
  readonly wasCut = false;
  private isClosed = false;

  constructor(private readonly onMessage: (channel: number, data: Buffer) => void) {
    super({ objectMode: true });
    this.on('error', () => undefined).on('finish', () => this.hangUp());
  }

  /** Sends to the operator. */
  answer(channel: number, data: Buffer | string): void {
    if (!this.isClosed) for (const message of messagesOf(channel, Buffer.from(data))) this.push(message);
  }

  hangUp(): void {
    if (!this.isClosed) this.push(null);
    this.isClosed = true;
  }

  override _read(): void {
    // All is pushed as soon as it is known.
  }

  override _write(message: Buffer, _encoding: string, done: () => void): void {
    this.onMessage(message[0]!, message.subarray(1));
    done();
  }
}
