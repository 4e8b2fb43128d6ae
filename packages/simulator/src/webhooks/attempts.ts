// A write is one synchronous step, and a webhook's answer takes time. So a write that needs an answer is given up
// before it has changed anything, and made again once the answer is there. If the stored object has changed meanwhile,
// the question is a new one and the webhook is asked again, as it is by a real server.

import type { State } from '../state.js';
import { WebhookAdmission } from './admission.js';
import type { WebhookEndpoint } from './endpoint.js';
import { Transcript, Unanswered } from './transcript.js';

/** Runs `attempt` until it has all its answers. It is synchronous when no webhook is called. */
export function withAdmission<T>(
  state: State,
  { endpoint, warn }: { endpoint: WebhookEndpoint; warn: (text: string) => void },
  attempt: (state: State) => T,
): T | Promise<T> {
  const transcript = new Transcript();
  const steady = {
    ...repeatable(state, transcript),
    admission: new WebhookAdmission(state, endpoint, transcript, warn),
  };
  const run = (): T | Promise<T> => {
    transcript.rewind();
    try {
      return attempt(steady);
    } catch (error) {
      if (error instanceof Unanswered) return error.answers.then(run);
      throw error;
    }
  };
  return run();
}

/** What the server makes up is the same at each attempt, so the object that is stored is the one that was admitted. */
function repeatable(state: State, transcript: Transcript): State {
  const { clock, identities, addresses } = state;
  const began = clock.date();
  return {
    ...state,
    clock: { date: () => began, after: (...timer) => clock.after(...timer) },
    identities: {
      uid: (collection, object) => transcript.recall(`uid ${object.name}`, () => identities.uid(collection, object)),
      name: (prefix) => transcript.recall(`name ${prefix}`, () => identities.name(prefix)),
    },
    addresses: {
      isTaken: (value, service) => addresses.isTaken(value, service),
      clusterIP: () => transcript.recall('clusterIP', () => addresses.clusterIP()),
      nodePort: (service) => transcript.recall('nodePort', () => addresses.nodePort(service)),
    },
  };
}
