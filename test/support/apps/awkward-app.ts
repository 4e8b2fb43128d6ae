import { ControllerConfiguration, defineResource, Dependent, Module, resourceType } from 'kubewright';
import { ConfigMap, Node, Role, Secret } from 'kubewright/kinds';
import { z } from 'zod';

// An app for the generators, with every sort of placeholder, and text that YAML or Helm could take for their own.

export const WORDS = [
  ...['on', 'no', 'Y', 'null', '~', '1e3', '0o17', '017', '1_000', '1:30', '.inf', '2001-01-01', '<<', '=', ''],
  ...['{{ fail "run" }}', '{{{', '<no value>', 'a\n---\nkind: Secret', 'a: b # c', ' a ', '\u001b[31m', 'zq9home'],
];
export const DESCRIPTION = 'Write {{ .Values.image }} or `}}`.\n---\n  Then <no value>.';

const Policy = defineResource({
  group: '${TEAM}.${DOMAIN:example.com}',
  version: '${VERSION:v1}',
  kind: 'Backup${NOUN:Policy}',
  spec: z.object({ on: z.enum(WORDS).describe(DESCRIPTION), '{{ key }}': z.string().default('no') }),
});

@Dependent({ name: 'settings', resource: ConfigMap })
class Settings {
  desired() {
    return {};
  }
}

@ControllerConfiguration({
  name: 'backup',
  resource: Policy,
  dependents: [Settings],
  reads: [{ resource: Secret, namespaces: ['default'], cache: 'metadata' }, Node],
  rbac: [
    { apiGroups: [(env) => env.VOLUME_GROUP ?? 'volumes.example.com'], resources: ['snapshots'], verbs: ['create'] },
  ],
})
class BackupController {
  reconcile(): void {}
}

@Module({ controllers: [BackupController] })
export class AppModule {}

@Dependent({ name: 'role', resource: Role })
class Access {
  desired() {
    return {};
  }
}

@ControllerConfiguration({
  name: 'guess',
  resource: resourceType({ group: 'other.example.com', version: 'v1', kind: 'Proxy' }),
  dependents: [Access],
  reads: [resourceType({ group: '', version: 'v1', kind: 'Endpoints' })],
})
class GuessController {
  reconcile(): void {}
}

@Module({ controllers: [GuessController] })
export class GuessModule {}
