import { Admission, ControllerConfiguration, Conversion, defineResource, Dependent, Module } from 'kubewright';
import type { ResourceOf } from 'kubewright';
import { ConfigMap } from 'kubewright/kinds';
import { z } from 'zod';

// An app for the command, with every sort of webhook. TEAM keeps one test's kind and ConfigMaps apart from another's.

const names = { group: '${TEAM}.example.com', kind: 'Poster' };
export const Poster = defineResource({ ...names, version: 'v1', spec: z.object({ text: z.string().default('') }) });
export const Draft = defineResource({
  ...names,
  version: '${OLD:v1alpha1}',
  spec: z.object({ words: z.string().default('') }),
});
type Poster = ResourceOf<typeof Poster>;
type Draft = ResourceOf<typeof Draft>;

@Dependent({ name: 'print', resource: ConfigMap })
class Print {
  desired({ spec }: Poster) {
    return { data: { text: spec.text } };
  }
}

@ControllerConfiguration({ name: 'poster', resource: Poster, dependents: [Print] })
class PosterController {
  reconcile(): void {}
}

@Conversion({ from: Draft, to: Poster, deprecationWarning: 'Use v1.' })
class DraftConverter {
  toHub({ spec }: Draft) {
    return { spec: { text: spec.words } };
  }

  fromHub({ spec }: Poster) {
    return { spec: { words: spec.text } };
  }
}

@Admission({ name: 'proofread', resource: Poster })
class Proofreader {
  validate({ spec }: Pick<Poster, 'spec'>) {
    return spec.text === 'typo' ? [{ path: 'spec.text', message: 'has a typo' }] : [];
  }
}

@Admission({ name: 'keep', resource: Poster, operations: ['DELETE'] })
class Keeper {
  validate(): void {}
}

@Admission({ name: 'stamp', resource: ConfigMap, labelSelector: 'poster.example.com/stamp=yes' })
class Stamper {
  mutate(): void {}
}

@Admission({ name: 'count', resource: Poster, failurePolicy: 'Ignore' })
class Counter {
  mutate(): void {}
}

@Module({ controllers: [PosterController], webhooks: [DraftConverter, Proofreader, Keeper, Stamper, Counter] })
export class AppModule {}
