import type { Logger } from 'winston';
import { ApiError } from '../../api/errors.js';
import { delay, type Clock } from '../../base/clock.js';
import { withTimeout } from '../../base/deadline.js';
import { SetupError, hasCode, messageOf } from '../../base/errors.js';
import { field, sameJson } from '../../base/json.js';
import type { Api } from '../../cluster/client/api.js';
import type { AppDescription } from '../../description/description.js';
import type { WebhookAddress } from '../../description/webhook-address.js';
import { decideCrdChange } from '../../schema/crd-change.js';
import { crdRisks, describeRisk } from '../../schema/crd-risks.js';
import { CRD_KIND, type Crd } from '../../schema/crd.js';
import { crdsOf } from '../../schema/crds-of-app.js';
import { deployedConversion } from './conversion-stanza.js';
import { withoutManager } from './crd-ownership.js';

export interface InstallCrdsOptions {
  readonly description: AppDescription;
  readonly api: Api;
  readonly clock: Clock;
  readonly logger: Pick<Logger, 'info' | 'warn'>;
  readonly signal?: AbortSignal;
  /** In development. Without it, a kind with several versions keeps the conversion stanza that is installed. */
  readonly conversionAddress?: WebhookAddress;
}

const FIELD_MANAGER = 'kubewright';
const LONGEST_WAIT = 60_000;
const FIRST_PAUSE = 25;
const LONGEST_PAUSE = 1000;
// After a write that corrects the names, the old refusal stands until the server has looked again.
const NAMES_GRACE = 2000;
const NO_CONVERSION =
  ' It names a conversion webhook, which this version of the operator does not serve, so reads and writes may fail: ' +
  'see "Rolling back" in Kubewright\'s docs/versions.md.';

/** Creates or updates the CRD of each `defineResource` kind that the app uses, and waits until it is served. */
export async function installCrds(options: InstallCrdsOptions): Promise<void> {
  const results = await Promise.allSettled(
    crdsOf(options.description, options).map((crd) =>
      withTimeout({ ...options, timeout: LONGEST_WAIT }, (signal) =>
        new Installation(crd, { ...options, signal }).run(),
      ),
    ),
  );
  options.signal?.throwIfAborted();
  const errors = results.flatMap((result): unknown[] => (result.status === 'rejected' ? [result.reason] : []));
  const messages = new Set(errors.map(messageOf));
  if (messages.size > 1) throw new SetupError([...messages].join('\n'));
  if (messages.size === 1) throw errors[0];
}

/** `options.signal` also ends the wait. */
class Installation {
  private readonly name: string;
  private waitingFor = 'the API server has not answered';
  private isDecided = false;
  private namesRefusedAt: number | undefined;

  constructor(
    private readonly wanted: Crd,
    private readonly options: InstallCrdsOptions & { readonly signal: AbortSignal },
  ) {
    this.name = wanted.metadata.name;
  }

  async run(): Promise<void> {
    const { clock, signal } = this.options;
    for (let pause = FIRST_PAUSE; !signal.aborted; pause = Math.min(pause * 2, LONGEST_PAUSE)) {
      let retryAfter = 0;
      try {
        if (await this.step()) return;
      } catch (error) {
        if (signal.aborted) break;
        if (!(error instanceof ApiError && isPassing(error))) throw error;
        this.waitingFor = error.message;
        retryAfter = error.retryAfter ?? 0;
      }
      await delay(clock, Math.max(pause, retryAfter), signal);
    }
    throw new SetupError(
      `The CRD ${this.name} is not served after ${LONGEST_WAIT / 1000} s: ${this.waitingFor}. ` +
        `See 'kubectl describe crd ${this.name}'.`,
    );
  }

  /** True when there is nothing more to wait for. */
  private async step(): Promise<boolean> {
    const request = { kind: CRD_KIND, name: this.name, signal: this.options.signal };
    const installed = (await this.attempt('get', this.options.api.get(request))) as Crd | undefined;
    if (!installed || installed.metadata.deletionTimestamp) this.isDecided = false;
    // Deciding only once keeps two versions of the operator that start together from overwriting each other's CRD in
    // turns.
    if (!this.isDecided && (await this.converge(installed))) return false;
    if (!installed || !(await this.isServed(installed))) return false;
    await this.giveUpFields(installed);
    return true;
  }

  /** The CRD is served by now, so a refusal is no reason not to start. */
  private async giveUpFields(installed: Crd): Promise<void> {
    const { api, logger, signal } = this.options;
    const body = withoutManager(installed, FIELD_MANAGER);
    if (!body) return;
    try {
      await api.write({ kind: CRD_KIND, name: this.name, fieldManager: FIELD_MANAGER, signal, verb: 'update', body });
    } catch (error) {
      if (!hasCode(error, 400, 403, 413, 422)) throw error;
      logger.warn(
        `The field manager '${FIELD_MANAGER}' cannot be removed from the CRD ${this.name}: ${error.message}. ` +
          "Until it is, 'kubectl apply --server-side' needs --force-conflicts to change the CRD.",
      );
    }
  }

  /** True when `installed` is about to be replaced. */
  private async converge(installed: Crd | undefined): Promise<boolean> {
    const change = decideCrdChange(this.wanted, installed);
    const { conversionAddress, logger } = this.options;
    const wouldWrite = change.action === 'update' || change.action === 'keep';
    const warning = wouldWrite && installed && conversionAddress && deployedConversion(installed, conversionAddress);
    if (warning) {
      logger.warn(warning);
      this.isDecided = true;
      return false;
    }
    if (change.action === 'create') this.requireConversion(this.wanted);
    if (change.action === 'update') this.requireConversion(change.body);
    if (change.action === 'none' && installed) this.requireConversion(installed);
    switch (change.action) {
      case 'refuse':
        throw new SetupError(
          `The CRD ${this.name} is installed with the ${change.field} ${change.installed}, which cannot change to ` +
            `${change.wanted}. Declare it as installed, or delete the CRD, which deletes all of its objects.`,
        );
      case 'await-deletion':
        this.waitingFor = 'it is being deleted, which waits for the finalizers of its objects';
        return true;
      case 'create':
      case 'update':
        await this.write(change.action, change.action === 'update' ? change.body : this.wanted);
        if (change.action === 'update') this.warnOfRisks(installed!, change.body);
        this.isDecided = true;
        return true;
      case 'keep':
        logger.warn(
          `The installed CRD ${this.name} is kept, because that of this version of the operator would remove ${change.removed.join(', ')} ` +
            'and so erase stored data. Nothing that this version of the operator adds to it is installed either. ' +
            'If the removal is intended, make it in the CRD with kubectl.' +
            (installed?.spec.conversion?.webhook && this.wanted.spec.versions.length === 1 ? NO_CONVERSION : ''),
        );
        if (installed) await this.pointKept(installed);
        break;
      case 'none':
        break;
    }
    this.isDecided = true;
    return false;
  }

  private warnOfRisks(before: Crd, after: Crd): void {
    const lines = crdRisks(before, after).map((risk) => `  ${describeRisk(risk)}`);
    if (lines.length === 0) return;
    const advice =
      "If that is not intended, correct its defineResource. 'kubewright plan' shows such changes beforehand.";
    this.options.logger.warn([`The update of the CRD ${this.name} has risks:`, ...lines, advice].join('\n'));
  }

  /** With the strategy None the server only relabels an object, and then prunes all that the versions do not share. */
  private requireConversion({ spec }: Crd): void {
    if (spec.versions.length === 1 || spec.conversion?.strategy === 'Webhook') return;
    throw new SetupError(
      `The CRD ${this.name} has the versions ${spec.versions.map(({ name }) => name).join(', ')}, but nothing tells ` +
        'the API server where to have them converted, so it would erase data. In a cluster, first apply what ' +
        "'kubewright generate deploy' or 'generate helm' makes. In development, set `webhooks.url`.",
    );
  }

  /** Each start in development has a new certificate, which even a CRD that is kept must trust. */
  private async pointKept(installed: Crd): Promise<void> {
    const { conversion } = this.wanted.spec;
    if (!conversion || installed.spec.versions.length === 1 || sameJson(conversion, installed.spec.conversion)) return;
    await this.write('update', { ...installed, spec: { ...installed.spec, conversion } });
  }

  private async write(verb: 'create' | 'update', body: Crd): Promise<void> {
    const { api, logger } = this.options;
    const request = { kind: CRD_KIND, name: this.name, fieldManager: FIELD_MANAGER, signal: this.options.signal };
    await this.attempt(verb, api.write({ ...request, verb, body }));
    logger.info(`${verb === 'create' ? 'Created' : 'Updated'} the CRD ${this.name}.`);
  }

  private async isServed({ spec, status }: Crd): Promise<boolean> {
    const { api, clock, logger } = this.options;
    const version = this.wanted.spec.versions[0]?.name;
    if (!spec.versions.some(({ name, served }) => served && name === version)) {
      logger.warn(
        `The installed CRD ${this.name} does not serve ${version}. Its objects wait until you add that version.`,
      );
      return true;
    }
    const condition = (name: string): { status: string; message?: string } | undefined =>
      status?.conditions?.find(({ type }) => type === name);
    const names = condition('NamesAccepted');
    this.namesRefusedAt = names?.status === 'False' ? (this.namesRefusedAt ?? clock.now()) : undefined;
    if (this.namesRefusedAt !== undefined && clock.now() - this.namesRefusedAt >= NAMES_GRACE) {
      throw new SetupError(
        `The names of the CRD ${this.name} are not accepted: ${names?.message}. ` +
          'Choose another kind, plural or short name, or remove the CRD that has it.',
      );
    }
    this.waitingFor = 'it is not established';
    if (condition('Established')?.status !== 'True' || !sameJson(status?.acceptedNames, spec.names)) return false;

    this.waitingFor = 'discovery does not list it';
    const path = `/apis/${spec.group}/${version}`;
    const resources = field(await api.request({ method: 'GET', path, signal: this.options.signal }), 'resources');
    return Array.isArray(resources) && resources.some((resource) => field(resource, 'name') === spec.names.plural);
  }

  private async attempt<T>(verb: 'get' | 'create' | 'update', call: Promise<T>): Promise<T> {
    try {
      return await call;
    } catch (error) {
      if (hasCode(error, 403)) {
        throw new SetupError(
          `installCrds may not ${verb} the CRD ${this.name}: ${error.message}. Grant '${verb}' on ` +
            `${CRD_KIND.plural} in the group ${CRD_KIND.group}, or install the CRD yourself and turn installCrds off.`,
        );
      }
      if (!hasCode(error, 400, 413, 422)) throw error;
      throw new SetupError(
        `The API server refused the CRD ${this.name}: ${error.message}. Correct its defineResource.`,
      );
    }
  }
}

/** A 404 or a 409 means that another replica got there first, or that discovery lags. */
function isPassing({ code }: ApiError): boolean {
  return code === 404 || code === 409 || code === 429 || code >= 500;
}
