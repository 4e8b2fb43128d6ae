import { messageOf, SetupError, field, type Explanation } from '../../../core/src/internal.js';

export interface Question {
  readonly kind: string;
  readonly name: string;
  readonly namespace?: string;
}

const TIMEOUT = 15_000;
const FORWARD = "Forward the operator's HTTP port, as in: kubectl port-forward POD 8080";

export async function askOperator(base: URL, { kind, name, namespace }: Question): Promise<Explanation> {
  const url = new URL(`${base.pathname.replace(/\/(explain\/?)?$/, '')}/explain`, base.origin);
  url.search = new URLSearchParams({ kind, name, ...(namespace && { namespace }) }).toString();
  const response = await fetch(url, { redirect: 'manual', signal: AbortSignal.timeout(TIMEOUT) }).catch(
    (error: Error) => {
      const why = (error.cause as NodeJS.ErrnoException | undefined)?.code ?? messageOf(error.cause ?? error);
      throw new SetupError(`Nothing answers at ${url.origin} (${why}).\n${FORWARD}`);
    },
  );
  const body: unknown = await response.json().catch(() => undefined);
  if (response.ok && ['controllers', 'runs'].every((key) => Array.isArray(field(body, key))))
    return body as Explanation;

  const [error, message] = [field(body, 'error'), field(body, 'message')];
  if (typeof error === 'string' && typeof message === 'string') throw new SetupError(message);
  const fault =
    response.status === 403
      ? 'refused to explain (HTTP 403). An operator does so only over loopback.'
      : `gave no explanation (HTTP ${response.status}). Is it a Kubewright operator?`;
  throw new SetupError(`${url.origin} ${fault}\n${FORWARD}`);
}
