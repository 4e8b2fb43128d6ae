import { createPrivateKey, X509Certificate } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { createSecureContext } from 'node:tls';
import type { Logger } from 'winston';
import { SetupError, messageOf } from '../base/errors.js';

/** PEM. */
export interface KeyPair {
  readonly cert: string;
  readonly key: string;
}

export type ReadOutcome = 'loaded' | 'failed';

/** `tls.crt` and `tls.key` in a folder, as a mounted Secret has them. */
export class CertificateFiles {
  private pair: KeyPair | undefined;
  private problem: string | undefined;

  constructor(
    private readonly folder: string,
    private readonly logger: Logger,
    private readonly onRead: (outcome: ReadOutcome) => void,
  ) {}

  /**
   * The last pair that was whole: the same object until the files change. Throws when there has been none.
   * Reading two small files costs less than a handshake, and unlike a watch it misses no way of replacing them.
   */
  current(): KeyPair {
    try {
      const [cert = '', key = ''] = ['tls.crt', 'tls.key'].map((name) => readFileSync(join(this.folder, name), 'utf8'));
      if (cert !== this.pair?.cert || key !== this.pair.key) this.adopt({ cert, key });
      this.problem = undefined;
    } catch (error) {
      this.report(`The webhooks' certificate in ${this.folder} cannot be used: ${messageOf(error)}`);
    }
    return this.pair!;
  }

  private adopt(pair: KeyPair): void {
    const certificate = new X509Certificate(pair.cert);
    if (!certificate.checkPrivateKey(createPrivateKey(pair.key))) throw new Error('tls.key is not the key of tls.crt');
    // It also reads the rest of the chain, which may be half written.
    createSecureContext(pair);
    this.pair = pair;
    this.onRead('loaded');
    this.logger.info(`Loaded the webhooks' certificate, which is valid until ${certificate.validTo}.`);
  }

  private report(problem: string): void {
    if (!this.pair) {
      throw new SetupError(
        `${problem}\nPut tls.crt and tls.key there, or set \`webhooks.certDir\` or KUBEWRIGHT_CERT_DIR to their folder.`,
      );
    }
    if (problem === this.problem) return;
    this.problem = problem;
    this.onRead('failed');
    this.logger.warn(`${problem}. The previous one is still served.`);
  }
}
