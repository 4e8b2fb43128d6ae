/** The versions of Kubernetes' WebSocket protocol. Only the fifth can close a command's input. */
export const CHANNELS_V4 = 'v4.channel.k8s.io';
export const CHANNELS_V5 = 'v5.channel.k8s.io';

export const EXEC_CHANNEL = Object.freeze({ stdin: 0, stdout: 1, stderr: 2, status: 3, close: 255 });
export const FORWARD_CHANNEL = Object.freeze({ data: 0, error: 1 });

/** Far below the 32 MiB that the server takes in one message. */
const MESSAGE_BYTES = 64 * 1024;

/** The messages that carry this data on a channel. */
export function messagesOf(channel: number, data: Buffer): Buffer[] {
  return Array.from({ length: Math.ceil(data.length / MESSAGE_BYTES) }, (_, index) =>
    Buffer.concat([Buffer.of(channel), data.subarray(index * MESSAGE_BYTES, (index + 1) * MESSAGE_BYTES)]),
  );
}
