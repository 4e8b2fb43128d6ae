import {
  execCredentials,
  messageOf,
  systemClock,
  type Clock,
  type Credential,
  type ExecCredentials,
} from '../../../core/src/internal.js';
import type { LoginAnswer, LoginRequest } from './protocol.js';

interface Fetched {
  readonly credential: Credential;
  readonly expiresAt: number;
}

/** Runs exec plugins on dev's terminal. It keeps the credential, so that a restart does not ask the user again. */
export class Login {
  private readonly closing = new AbortController();
  private kept: { readonly key: string; readonly fetched: Fetched } | undefined;
  /** Two plugins must not share the terminal, as after a save while a question is waiting for its answer. */
  private turns: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly exec: ExecCredentials = execCredentials,
    private readonly clock: Clock = systemClock,
  ) {}

  answer(request: LoginRequest): Promise<LoginAnswer> {
    const answer = this.turns
      .then(() => this.credentialFor(request))
      .then(
        (credential) => ({ credential }),
        (error: unknown) => ({ error: messageOf(error) }),
      );
    this.turns = answer;
    return answer;
  }

  /** Ends a plugin that is still running. */
  close(): void {
    this.closing.abort();
  }

  private async credentialFor({ isRenewal, plugin, ...options }: LoginRequest): Promise<Credential> {
    const { clock } = this;
    // The kubeconfig or the module's environment may have changed since the last start.
    const key = JSON.stringify(options);
    let fetched = !isRenewal && this.kept?.key === key ? this.kept.fetched : undefined;
    if (!fetched || fetched.expiresAt <= clock.now()) {
      this.kept = undefined;
      const credential = await this.exec(plugin, { ...options, clock, signal: this.closing.signal }).fetch(undefined);
      fetched = { credential, expiresAt: clock.now() + (credential.lifetime ?? Infinity) };
      this.kept = { key, fetched };
    }
    const lifetime = fetched.expiresAt - clock.now();
    // JSON has no Infinity.
    return { ...fetched.credential, lifetime: Number.isFinite(lifetime) ? lifetime : undefined };
  }
}
