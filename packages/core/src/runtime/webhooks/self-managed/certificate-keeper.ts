import { X509Certificate } from 'node:crypto';
import { merge } from 'rxjs';
import type { KubeObject } from '../../../api/object.js';
import { backoff } from '../../../base/backoff.js';
import { delay } from '../../../base/clock.js';
import { SetupError, hasCode, messageOf } from '../../../base/errors.js';
import { SECRET_KIND } from '../../../base/kinds.js';
import { Informer, type CacheServices } from '../../../cluster/cache/informer.js';
import type { AppDescription } from '../../../description/description.js';
import { CRD_KIND } from '../../../schema/crd.js';
import type { KeyPair } from '../../../webhooks/serving-certificate.js';
import {
  bundleHoldersOf,
  bundlesIn,
  hasExpired,
  isInjectedByCertManager,
  trustPatch,
  trusts,
  type BundleHolder,
} from './ca-bundles.js';
import { decideSecret, newSecret, SERVICE_LABEL, type CertificatePlace } from './certificate-secret.js';
import { nextRotation, type Rotation } from './rotation.js';

export interface CertificateKeeperOptions extends CacheServices {
  readonly description: AppDescription;
  readonly place: CertificatePlace;
}

/** Not `kubewright`, under which `installCrds` writes the rest of a CRD. */
const FIELD_MANAGER = 'kubewright-certificate';
const RETRY = { initialDelay: 250, maxDelay: 30_000 };
const LONGEST_REST = 10 * 60_000;
/** Between two rounds, so that a fight with another writer cannot spin. */
const PAUSE = 100;

/**
 * Keeps the certificate in its Secret, and trusted in every `caBundle`. Each replica runs one, leader or not, and each
 * write carries the resourceVersion that it was decided on. The watches only say when to look: a round reads afresh.
 */
export class CertificateKeeper {
  private readonly holders: readonly BundleHolder[];
  /** The holders that are not known to trust the certificate that is served. */
  private readonly distrusting: Set<BundleHolder>;
  private readonly stopping = new AbortController();
  private changed = new AbortController();
  private rotation: Rotation | undefined;
  private running: Promise<unknown> | undefined;
  /** What the last round could not do, apart from writes that lost a race. */
  private failures: readonly string[] = [];

  constructor(private readonly options: CertificateKeeperOptions) {
    this.holders = bundleHoldersOf(options.description, options.place);
    this.distrusting = new Set(this.holders);
  }

  /** Known once `start` has resolved. It is the same object until the certificate changes. */
  get served(): KeyPair {
    return this.rotation!.served;
  }

  /** Resolves when there is a certificate to serve. Rejects for what only a person can mend. */
  async start(signal: AbortSignal): Promise<void> {
    const { clock } = this.options;
    for (let attempts = 1; ; attempts++) {
      const errors = await this.round(signal);
      signal.throwIfAborted();
      const faults = errors.filter((error) => error instanceof SetupError);
      if (faults.length > 0) throw new SetupError(faults.map(messageOf).join('\n'));
      this.report(errors);
      if (this.rotation) break;
      await delay(clock, backoff(attempts, RETRY, clock.random()), signal, 'pause');
    }
    this.running = this.run(this.stopping.signal);
  }

  async stop(): Promise<void> {
    this.stopping.abort();
    this.changed.abort();
    await this.running;
  }

  /** Why the API server would refuse this replica. A renewal that fails is no such reason while the old one is valid. */
  problems(): string[] {
    if (!this.rotation) return [...this.failures];
    const { description, clock } = this.options;
    // The write to a CRD may have to pass our own webhook, which only a ready pod is asked for.
    const admitsCrds = description.webhooks?.admissions.some(({ names }) => names.kind === CRD_KIND.kind);
    const problems = [...this.distrusting]
      .filter(({ kind }) => !(admitsCrds && kind === CRD_KIND))
      .map((holder) => `The ${titleOf(holder)} does not trust the webhooks' certificate yet.`);
    if (hasExpired(new X509Certificate(this.served.cert), clock.date())) {
      problems.push("The webhooks' certificate has expired.");
    }
    return problems.length > 0 ? [...problems, ...this.failures] : [];
  }

  private async run(signal: AbortSignal): Promise<void> {
    const { clock } = this.options;
    const informers = this.watch();
    for (let failedRounds = 0; !signal.aborted;) {
      this.changed = new AbortController();
      const errors = await this.round(signal);
      if (signal.aborted) break;
      this.report(errors);
      failedRounds = errors.length > 0 ? failedRounds + 1 : 0;
      const rest = failedRounds > 0 ? backoff(failedRounds, RETRY, clock.random()) : this.rotation?.nextStepIn;
      await delay(clock, rest ?? LONGEST_REST, this.changed.signal);
      await delay(clock, PAUSE, signal, 'pause');
    }
    await Promise.all(informers.map((informer) => informer.stop()));
  }

  private watch(): Informer[] {
    const { secret, namespace } = this.options.place;
    return [{ kind: SECRET_KIND, name: secret, namespace }, ...this.holders].map(({ name, ...target }) => {
      // With this selector, a right that is limited to the name allows the list and the watch.
      const fieldSelector = `metadata.name=${name}`;
      const informer = new Informer({ ...target, fieldSelector, metadataOnly: true }, this.options);
      merge(informer.changes, informer.fills).subscribe(() => this.changed.abort());
      informer.start();
      return informer;
    });
  }

  /** Does all that can be done, and returns the errors of the rest. */
  private async round(signal: AbortSignal): Promise<unknown[]> {
    const { api, clock, place } = this.options;
    const errors: unknown[] = [];
    const attempt = <T>(object: BundleHolder, work: Promise<T>): Promise<T | undefined> =>
      work.catch((error: unknown) => void errors.push(explained(error, object)));

    // The bundles are read before the Secret. So no certificate in them is newer than `newest`, and gets dropped.
    const found = new Map<BundleHolder, KubeObject>();
    for (const holder of this.holders) {
      const read = api.get({ ...holder, signal }).then((object) => {
        // A configuration may be applied after the pod has started. Until then it sends no review.
        if (object) found.set(holder, object);
        else this.noteAbsence(holder);
      });
      await attempt(holder, read);
    }
    const stored = await attempt({ kind: SECRET_KIND, name: place.secret }, this.storedPair(signal));
    const newest = stored ?? this.rotation?.served;
    if (!newest) return errors;

    const bundles = errors.length > 0 ? undefined : [...found.values()].flatMap((object) => bundlesIn(object, place));
    this.adopt(nextRotation(this.rotation, { newest, bundles, now: clock.now(), date: clock.date() }));
    for (const [holder, object] of found) await attempt(holder, this.makeTrust(holder, object, newest, signal));
    return errors;
  }

  private noteAbsence(holder: BundleHolder): void {
    if (!this.distrusting.delete(holder)) return;
    this.options.logger.warn(`The ${titleOf(holder)} does not exist yet. It gets its caBundle once it does.`);
  }

  private async storedPair(signal: AbortSignal): Promise<KeyPair> {
    const { api, clock, logger, place } = this.options;
    const request = { kind: SECRET_KIND, name: place.secret, namespace: place.namespace, signal };
    const title = `Secret ${place.namespace}/${place.secret}`;
    let secret = await api.get(request);
    let decision = decideSecret(secret, place, clock.date());
    if (decision.action === 'issue') {
      const body = await newSecret(place, clock.date(), secret);
      secret = await api.write({ ...request, verb: 'apply', force: true, fieldManager: FIELD_MANAGER, body });
      logger.info(`The webhooks' certificate ${decision.reason}, so a new one was put into the ${title}.`);
      decision = decideSecret(secret, place, clock.date());
    }
    if (decision.action === 'keep') return decision.pair;
    throw new SetupError(
      `The ${title} is not this operator's, and is left as it is: it lacks the label ${SERVICE_LABEL}=${place.service}, ` +
        'or something changes it as it is written.\nDelete it, or name another in `webhooks.selfManaged.secret`.',
    );
  }

  private adopt(next: Rotation): void {
    const last = this.rotation?.served;
    if (last?.cert === next.served.cert) return void (this.rotation = { ...next, served: last });
    this.rotation = next;
    const { validTo } = new X509Certificate(next.served.cert);
    this.options.logger.info(`Serving the webhooks with a certificate that is valid until ${validTo}.`);
  }

  private async makeTrust(
    holder: BundleHolder,
    object: KubeObject,
    newest: KeyPair,
    signal: AbortSignal,
  ): Promise<void> {
    const { api, clock, logger, place } = this.options;
    const { served, dropsEarlier } = this.rotation!;
    const bundles = bundlesIn(object, place);
    if (bundles.every((bundle) => trusts(bundle, served.cert))) this.distrusting.delete(holder);
    else this.distrusting.add(holder);
    const patch = trustPatch(bundles, { needed: [served.cert, newest.cert], dropsEarlier, now: clock.date() });
    if (patch.length === 0) return;
    if (isInjectedByCertManager(object)) {
      throw new SetupError(
        `The ${titleOf(holder)} asks cert-manager for its caBundle, and is left as it is.\n` +
          'Generate it again with --self-managed-webhooks, or remove its cert-manager.io/inject-ca-from annotation.',
      );
    }
    const unchanged = { op: 'add', path: '/metadata/resourceVersion', value: object.metadata.resourceVersion } as const;
    await api.write({ ...holder, verb: 'patch', body: [unchanged, ...patch], fieldManager: FIELD_MANAGER, signal });
    this.distrusting.delete(holder);
    logger.info(`Updated the caBundle of the ${titleOf(holder)}.`);
  }

  private report(errors: readonly unknown[]): void {
    const failures = errors.filter((error) => !hasCode(error, 409)).map(messageOf);
    for (const failure of failures) if (!this.failures.includes(failure)) this.options.logger.warn(failure);
    this.failures = failures;
  }
}

function titleOf({ kind, name }: BundleHolder): string {
  return `${kind.kind} ${name}`;
}

/** A 409 stays as it is: another replica got there first. */
function explained(error: unknown, object: BundleHolder): unknown {
  if (error instanceof SetupError || hasCode(error, 409)) return error;
  const message = `The webhooks' certificate cannot be kept in the ${titleOf(object)}: ${messageOf(error)}`;
  if (!hasCode(error, 403)) return new Error(message);
  return new SetupError(`${message}\nGrant the rights that 'kubewright generate rbac --self-managed-webhooks' gives.`);
}
