import { type Command, InvalidArgumentError } from 'commander';
import {
  planApp,
  toMilliseconds,
  hasCode,
  messageOf,
  SetupError,
  checkConnection,
  unguardedClaims,
  type AppDescription,
} from '../../../core/src/internal.js';
import { addConnectionFlags, withConnection, type Connection, type ConnectionFlags } from '../connection.js';
import { checkAdmission } from '../doctor/admission.js';
import { checkCertificate, runsSelfManaged } from '../doctor/certificate.js';
import type { CheckContext } from '../doctor/check-context.js';
import { commandLines } from '../doctor/command-lines.js';
import { checkConversions } from '../doctor/conversion.js';
import { fine, formatFinding, problem, unknown, warning, type Finding } from '../doctor/finding.js';
import { checkKinds, discoverKinds } from '../doctor/kinds.js';
import { checkLeaked } from '../doctor/leaked.js';
import { checkNamespaces, deletedNamespaces, namespaceStates } from '../doctor/namespaces.js';
import { accountOf, checkRights, type Subject } from '../doctor/rights.js';
import { checkSelectedNamespaces } from '../doctor/selected-namespaces.js';
import { checkShards } from '../doctor/shards.js';
import { checkStuck } from '../doctor/stuck.js';
import { checkUndeclared } from '../doctor/undeclared.js';
import { leaseOf } from '../generate/install.js';
import { withSelfManaged } from '../generate/self-managed.js';
import { undeclaredWatches } from '../generate/warnings.js';
import type { Invocation } from '../io.js';
import { addInstallFlags, loadInstall, type InstallFlags } from '../module/install-flags.js';
import { addModuleArgument } from '../module/load.js';
import { painterFor } from '../terminal.js';

interface DoctorFlags extends ConnectionFlags, InstallFlags {
  readonly stuckAfter?: number;
  readonly lease: boolean;
}

const STUCK_AFTER = 5 * 60_000;

export function addDoctor(program: Command, io: Invocation): void {
  const command = program
    .command('doctor')
    .description('check a cluster for what the operator needs, and say how to mend it');
  addConnectionFlags(addInstallFlags(addModuleArgument(command)))
    .option('--stuck-after <duration>', 'how long a deletion may take (default: 5m)', parseDuration)
    .option('--no-lease', 'the operator runs without leader election')
    .action((file: string, flags: DoctorFlags) => doctor(file, flags, io));
}

async function doctor(file: string, flags: DoctorFlags, io: Invocation): Promise<void> {
  const { root, options } = await loadInstall(file, { ...flags, name: accountOf(flags.as)?.name }, io);
  const { description } = planApp(root, options);
  if (flags.selfManagedWebhooks && !accountOf(flags.as)) {
    throw new SetupError(
      '--self-managed-webhooks needs to know the install.\nName its ServiceAccount: --as system:serviceaccount:NAMESPACE:NAME.',
    );
  }
  const paint = painterFor(io.stdout, io.env);
  let problems = 0;
  // An operator's account may not read CRDs, so only the rights are looked at as `--as`.
  await withConnection({ ...flags, as: undefined }, io, (own) =>
    withConnection(flags, io, async (impersonated) => {
      // This reads the kubeconfig. One that cannot be used is an error, and says nothing about the cluster.
      await own.transport.defaultNamespace();
      for await (const finding of examine(description, file, flags, { own, impersonated })) {
        io.stdout.write(formatFinding(finding, paint));
        if (finding.is === 'problem') problems++;
      }
    }),
  );
  if (problems === 0) return;
  io.stderr.write(`Found ${problems} ${problems === 1 ? 'problem' : 'problems'}.\n`);
  io.reportFindings();
}

async function* examine(
  declared: AppDescription,
  file: string,
  flags: DoctorFlags,
  { own: { api, transport }, impersonated }: { own: Connection; impersonated: Connection },
): AsyncGenerator<Finding> {
  for (const risk of [...unguardedClaims(declared), ...undeclaredWatches(declared)])
    yield warning(risk.problem, risk.fix);
  try {
    yield fine(`The API server answers, and runs Kubernetes ${(await checkConnection(api)).version}.`);
  } catch (error) {
    return yield problem('The API server cannot be used.', ...messageOf(error).split('\n'));
  }
  const install = accountOf(flags.as);
  const selfManagedWebhooks =
    install && declared.webhooks && (flags.selfManagedWebhooks || (await runsSelfManaged(api, install)));
  const description = selfManagedWebhooks ? withSelfManaged(declared, install) : declared;
  const selfManaged = description.webhooks?.server?.selfManaged;
  const namespace = await transport.defaultNamespace();
  const context: CheckContext = {
    description,
    api,
    served: await discoverKinds(description, api),
    install,
    certificate: selfManaged && { namespace: install?.namespace ?? namespace, ...selfManaged },
    namespace,
    ...commandLines(file, { ...flags, selfManagedWebhooks }),
  };
  const subject = await subjectOf(description, flags, impersonated);
  const deadline = new Date(Date.now() - (flags.stuckAfter ?? STUCK_AFTER));
  yield* await unlessForbidden('The CRDs', checkKinds(context));
  const namespaces = await namespaceStates(context);
  yield* await unlessForbidden('The namespaces', checkNamespaces(context, subject, namespaces));
  yield* await unlessForbidden('The rights', checkRights(context, subject, deletedNamespaces(namespaces)));
  yield* await unlessForbidden('The selected namespaces', checkSelectedNamespaces(context, subject));
  yield* await unlessForbidden("The webhooks' certificate", checkCertificate(context));
  yield* await unlessForbidden('The shards', checkShards(context, subject.lease, new Date()));
  const conversions = await unlessForbidden('The conversions', checkConversions(context));
  yield* conversions;
  yield* await unlessForbidden('The admission webhooks', checkAdmission(context));
  if (conversions.some(({ is }) => is === 'problem')) {
    return yield unknown('Deletions were not checked, since listing objects may take a conversion.');
  }
  yield* await unlessForbidden('Deletions', checkStuck(context, deadline));
  yield* await checkUndeclared(context);
  yield* await unlessForbidden('What is left behind', checkLeaked(context));
}

async function subjectOf(
  description: AppDescription,
  flags: DoctorFlags,
  { api, transport }: Connection,
): Promise<Subject> {
  const account = accountOf(flags.as);
  const name = account?.name ?? description.leaderElection?.name;
  const namespace = account?.namespace ?? (await transport.defaultNamespace());
  const lease = flags.lease && name !== undefined ? leaseOf(description, { name, namespace }) : undefined;
  return { api, title: flags.as ?? 'The current user', lease };
}

async function unlessForbidden(subject: string, check: Promise<Finding[]>): Promise<Finding[]> {
  try {
    return await check;
  } catch (error) {
    if (!hasCode(error, 403)) throw error;
    return [problem(`${subject} cannot be checked: ${error.message}`, 'Run this as a user who may do that.')];
  }
}

function parseDuration(value: string): number {
  try {
    return toMilliseconds(value, '--stuck-after');
  } catch {
    throw new InvalidArgumentError("Use a duration such as '30s' or '5m'.");
  }
}
