import { expect, it } from '@jest/globals';
import { onBench } from '../../../../test/support/benches/bench.js';
import { kubewright } from '../../../../test/support/command.js';

it(
  "warns of a claim that an ancestor's null can delete, without counting it as a problem",
  onBench(async ({ cluster, namespace }) => {
    const env = {
      KUBECONFIG: cluster.kubeconfigPath,
      KUBEWRIGHT_NAMESPACES: namespace,
      KUBEWRIGHT_INSTANCE: namespace,
    };

    const { code, stdout } = await kubewright(['doctor', 'test/support/apps/claims-app.ts'], { env });

    expect(stdout.match(/^(warning|problem).*/gm)).toEqual([expect.stringMatching(/^warning .* dependent 'exposed' /)]);
    expect([code, stdout]).toEqual([0, expect.stringContaining('Give exposedDependent a shouldRetain()')]);
  }),
);
