import type { Clock } from '../../../base/clock.js';

export interface Credential {
  /** The value of the Authorization header. */
  readonly authorization?: string;
  /** PEM. */
  readonly cert?: string;
  readonly key?: string;
  /** Milliseconds from now until it is fetched again. Absent means only after a 401. */
  readonly lifetime?: number;
}

export interface CredentialSource {
  /** For messages: 'the token file /run/token'. */
  readonly description: string;
  /** `previous` is absent the first time, and after the server has refused it. */
  fetch(previous: Credential | undefined): Promise<Credential>;
}

export function sameCredential(a: Credential, b: Credential): boolean {
  return a.authorization === b.authorization && a.cert === b.cert && a.key === b.key;
}

/** Keeps a credential until it expires or is refused. However many requests wait, it is fetched once. */
export class CredentialCache {
  #held: { credential: Credential; expiresAt: number } | undefined;
  #pending: Promise<Credential> | undefined;

  constructor(
    private readonly source: CredentialSource,
    private readonly clock: Clock,
  ) {}

  /** The one that is held, unless it has expired. */
  get valid(): Credential | undefined {
    return this.#held && this.clock.now() < this.#held.expiresAt ? this.#held.credential : undefined;
  }

  async current(): Promise<Credential> {
    const { valid } = this;
    if (valid) return valid;
    this.#pending ??= this.renew().finally(() => (this.#pending = undefined));
    return this.#pending;
  }

  /** A late 401 for an older credential says nothing about the one that replaced it. */
  refuse(credential: Credential): void {
    if (this.#held?.credential === credential) this.#held = undefined;
  }

  private async renew(): Promise<Credential> {
    const credential = await this.source.fetch(this.#held?.credential);
    this.#held = { credential, expiresAt: this.clock.now() + (credential.lifetime ?? Infinity) };
    return credential;
  }
}
