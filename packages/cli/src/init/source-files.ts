import type { Files } from './folder.js';
import type { ProjectNames } from './names.js';

/** The operator. A name that is added to these files or to the tests belongs in `TAKEN` too. */
export function sourceFiles({ group, kind, type, stem }: ProjectNames): Files {
  return {
    [`src/${stem}.resource.ts`]: `import { defineResource, type ResourceOf } from 'kubewright';
import * as z from 'zod';

export const ${type} = defineResource({
  group: '${group}',
  version: 'v1',
  kind: '${kind}',
  spec: z.object({
    name: z.string().min(1).describe('Whom to greet.'),
  }),
  status: z.object({ greeting: z.string() }),
  printerColumns: [{ name: 'Greeting', jsonPath: '.status.greeting' }],
  kstatus: true, // Helm and Flux wait until the object is Ready.
});
export type ${type} = ResourceOf<typeof ${type}>;
`,

    'src/greeter.ts': `import { Injectable } from 'kubewright';

/** A provider: the place for your own logic and for calls to other systems. Tests can replace it. */
@Injectable()
export class Greeter {
  greet(name: string): string {
    return \`Hello, \${name}!\`;
  }
}
`,

    'src/settings.dependent.ts': `import { Dependent, type DependentResource, type Desired } from 'kubewright';
import { ConfigMap } from 'kubewright/kinds';
import type { ${type} } from './${stem}.resource.js';

/** A ConfigMap with the name of its primary. Kubewright creates it, repairs it and deletes it. */
@Dependent({ name: 'settings', resource: ConfigMap })
export class Settings implements DependentResource<ConfigMap, ${type}> {
  desired(primary: ${type}): Desired<ConfigMap> {
    return { data: { name: primary.spec.name } };
  }
}
`,

    [`src/${stem}.controller.ts`]: `import { ControllerConfiguration, Inject, type Context, type ReconcileResult, type Reconciler } from 'kubewright';
import { Greeter } from './greeter.js';
import { Settings } from './settings.dependent.js';
import { ${type} } from './${stem}.resource.js';

@ControllerConfiguration({ name: '${kind.toLowerCase()}', resource: ${type}, dependents: [Settings] })
export class ${kind}Controller implements Reconciler<${type}> {
  constructor(@Inject(Greeter) private readonly greeter: Greeter) {}

  /** Runs after the dependents, whenever the object or one of them changes. */
  reconcile(primary: ${type}, ctx: Context<${type}>): ReconcileResult<${type}> {
    const greeting = this.greeter.greet(primary.spec.name);
    ctx.logger.info(greeting);
    return { status: { greeting } };
  }
}
`,

    'src/app.module.ts': `import { Module, type OperatorOptions } from 'kubewright';
import { Greeter } from './greeter.js';
import { ${kind}Controller } from './${stem}.controller.js';

@Module({ controllers: [${kind}Controller], providers: [Greeter] })
export class AppModule {}

/** Here and not in main.ts, so that the \`kubewright\` command sees them too. */
export const operatorOptions: OperatorOptions = {};
`,

    'src/main.ts': `import { OperatorFactory } from 'kubewright';
import { AppModule, operatorOptions } from './app.module.js';

const operator = await OperatorFactory.create(AppModule, operatorOptions);
await operator.enableShutdownHooks().start();
`,
  };
}
