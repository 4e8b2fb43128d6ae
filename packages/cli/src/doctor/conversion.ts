import type { ApiError } from '../../../core/src/index.js';
import {
  sameJson,
  objectPath,
  CONVERSION_PATH,
  conversionStanza,
  CRD_KIND,
  storageVersionOf,
  crdsOf,
  type ServedKind,
  type Crd,
} from '../../../core/src/internal.js';
import type { CheckContext } from './check-context.js';
import { applyLine, installFlags } from './command-lines.js';
import { problem, type Finding } from './finding.js';
import { dryRunOf, firstPage, madeUp } from './probe-object.js';
import { addressIn, asRefusal, judgeProbe, lacksCaBundle, type ProbeResult } from './webhook-calls.js';

/** One finding for each kind that has several versions both here and in the cluster. */
export async function checkConversions(context: CheckContext): Promise<Finding[]> {
  const findings: Finding[] = [];
  for (const { metadata } of crdsOf(context.description).filter((crd) => crd.spec.versions.length > 1)) {
    const installed = (await context.api.get({ kind: CRD_KIND, name: metadata.name })) as Crd | undefined;
    if (!installed || installed.spec.versions.length === 1) continue;
    findings.push(await checkConversion(installed, context));
  }
  return findings;
}

async function checkConversion(crd: Crd, context: CheckContext): Promise<Finding> {
  const title = `The conversion webhook of ${crd.metadata.name}`;
  const apply = applyLine(context, 'crds', ...installFlags(context.install));
  const clientConfig = crd.spec.conversion?.webhook?.clientConfig;
  if (!clientConfig) return problem(`${title} is not registered, so a write in another version loses data.`, apply);
  const address = addressIn(clientConfig, CONVERSION_PATH);
  if (!sameJson(conversionStanza(address), crd.spec.conversion))
    return problem(`${title} is not this operator's.`, apply);
  if (!address.caBundle) return lacksCaBundle(title, address, context);
  const result = await probeConversion(crd, context).catch((error: unknown) => readRefusal(asRefusal(error)));
  return judgeProbe(result, { title, address }, context);
}

async function probeConversion(crd: Crd, context: CheckContext): Promise<ProbeResult> {
  const { group, names, scope, versions } = crd.spec;
  const kinds = versions
    .filter(({ served }) => served)
    .map(({ name }) => ({ group, version: name, kind: names.kind, plural: names.plural, scope }) as ServedKind);
  const other = kinds.find(({ version }) => version !== storageVersionOf(crd));
  const [stored] = kinds[0] ? await firstPage(kinds.find((kind) => kind !== other) ?? kinds[0], {}, context) : [];
  // A list may come from the server's cache, converted long ago. One object is read from storage each time.
  for (const kind of stored ? kinds : []) {
    await context.api.request({ method: 'GET', path: objectPath(kind, stored!.metadata) });
  }
  if (stored && kinds.length > 1) return { is: 'answered' };
  if (!other)
    return { is: 'unknown', why: 'only the stored version is served, so no request is sure to be converted.' };
  await context.api.request(
    stored ? dryRunOf('UPDATE', other, stored) : dryRunOf('CREATE', other, madeUp(other, context.namespace)),
  );
  return { is: 'answered' };
}

function readRefusal({ message }: ApiError): ProbeResult {
  if (/conversion webhook for .* failed/.test(message)) return { is: 'failed', message };
  return { is: 'unknown', why: `no object could be had to convert: ${message}` };
}
