import { CRD_KIND, crdRisks, decideCrdChange, hasCode, type Api, type Crd } from '../../../core/src/internal.js';
import type { CrdReport } from './report.js';

/** How this build's CRDs differ from the installed ones. One that is not installed yet puts nothing at risk. */
export async function planCrds(wanted: readonly Crd[], api: Api): Promise<{ crds: CrdReport[]; unknown: string[] }> {
  const crds: CrdReport[] = [];
  const unknown: string[] = [];
  for (const crd of wanted) {
    const { name } = crd.metadata;
    try {
      const installed = (await api.get({ kind: CRD_KIND, name })) as Crd | undefined;
      const differs = ['update', 'keep', 'refuse'].includes(decideCrdChange(crd, installed).action);
      if (installed && differs) crds.push({ name, risks: crdRisks(installed, crd) });
    } catch (error) {
      if (!hasCode(error, 403)) throw error;
      unknown.push(`You may not get the CRD ${name}, so it was not compared with this build's.`);
    }
  }
  return { crds, unknown };
}
