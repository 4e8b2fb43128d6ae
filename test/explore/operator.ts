import { ApiError, type ControllerOptions, type Reconciler } from 'kubewright';
import { Test, type ExploreOptions, type TestCluster } from 'kubewright/testing';
import { controller } from '../support/fixtures/declare.js';
import { Widget } from '../support/fixtures/widgets.js';

/** What lies outside the cluster, and outlives a crash. */
export type World = Map<string, unknown>;
export type Operator = Partial<Reconciler<Widget>> & { options?: Partial<ControllerOptions<Widget>> };
export type Step = (cluster: TestCluster) => Promise<unknown>;

const WORLD = Symbol('world');

/** One controller of Widgets, with a world of its own in each trial, and a settling after each step. */
export function exploring(operator: (world: World) => Operator, ...steps: Step[]): ExploreOptions {
  return {
    setUp() {
      const world: World = new Map();
      const { options, ...methods } = operator(world);
      const providers = [{ provide: WORLD, useValue: world }];
      return Test.createTestingModule({ controllers: [controller(options, methods)], providers }).compile();
    },
    async scenario(cluster) {
      for (const step of steps) {
        await step(cluster);
        await cluster.settle();
      }
    },
    snapshot: (module) => module.get(WORLD),
  };
}

export const create: Step = (cluster) => cluster.create(Widget, { metadata: { name: 'a' }, spec: {} });
export const remove: Step = (cluster) => cluster.delete(Widget, 'a');

export function change(spec: Partial<Widget['spec']>): Step {
  return (cluster) => cluster.patch(Widget, 'a', { spec });
}

export function ignoring(code: number): (error: unknown) => void {
  return (error) => {
    if (!(error instanceof ApiError && error.code === code)) throw error;
  };
}
