import { Scope, type FactoryProvider, type OnModuleInit } from '@nestjs/common';
import type { ModuleRef } from '@nestjs/core';
import type { Token } from '../../core/src/index.js';
import { Faults, tokenName } from '../../core/src/internal.js';

/** One of Nest's values. Returned bare from a factory, it would have its hooks called a second time. */
export interface Lent {
  readonly token: Token;
  readonly value: unknown;
}

/** A Nest provider that fetches one token for the operator. Its own token is unique, so Nest can be asked its scope. */
export interface Loan {
  readonly token: Token;
  readonly option: 'provide' | 'inject';
  readonly provider: FactoryProvider<Lent> & { provide: symbol };
}

export function loansOf(option: Loan['option'], tokens: readonly Token[] = []): Loan[] {
  return tokens.map((token) => ({
    token,
    option,
    provider: {
      // Nest shows this name when no module exports the token.
      provide: Symbol(`${tokenName(token)} in \`${option}\`, which a module in \`imports\` must export`),
      inject: [token],
      useFactory: (value: unknown) => ({ token, value }),
    },
  }));
}

/** Nest makes the consumer of a request-scoped provider request-scoped too, so the operator would silently never run. */
export class ScopeCheck implements OnModuleInit {
  constructor(
    private readonly moduleRef: ModuleRef,
    private readonly loans: readonly Loan[],
  ) {}

  // Nest knows no inherited scope until it has built every provider.
  onModuleInit(): void {
    const faults = new Faults();
    for (const { token, option, provider } of this.loans) {
      if (this.moduleRef.introspect(provider.provide).scope !== Scope.REQUEST) continue;
      faults.add(
        `KubewrightModule: ${tokenName(token)} in \`${option}\` is request-scoped, or injects something that is.`,
        "An operator serves no request. Make it a singleton, or use a Kubewright provider with the scope 'reconcile'.",
      );
    }
    faults.throwIfAny();
  }
}
