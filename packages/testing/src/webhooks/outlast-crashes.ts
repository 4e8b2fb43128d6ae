import type { Transport, TransportRequest, TransportResponse } from '../../../core/src/internal.js';
import { withSend } from '../cluster/with-send.js';

/**
 * A scenario's request needs the operator's webhooks, so after a crash it waits for the next operator, as a user would.
 */
export function outlastingCrashes(
  transport: Transport,
  { operator, revive }: { operator(): { readonly hasCrashed: boolean }; revive(): Promise<void> },
): Transport {
  const send = async (request: TransportRequest): Promise<TransportResponse> => {
    await revive();
    const asked = operator();
    const response = await transport.send(request);
    return asked.hasCrashed && response.status === 500 ? send(request) : response;
  };
  return withSend(transport, send);
}
