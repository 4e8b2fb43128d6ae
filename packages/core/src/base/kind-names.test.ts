import { describe, expect, it } from '@jest/globals';
import type { ResourceNames } from '../api/resource.js';
import { resolveNames } from './kind-names.js';

const own = { group: 'a.io', version: 'v1', kind: 'Gadget', plural: 'gadgetry', shortNames: ['gd'] };

describe('resolveNames', () => {
  it('keeps the plural and short names while the kind stays the same', () => {
    expect(resolveNames([{ group: 'b.io' }, { kind: '${KIND:Gadget}' }, own], {}).names).toEqual({
      ...own,
      group: 'b.io',
    });
  });

  it('drops those of a kind that a higher level renames', () => {
    expect(resolveNames([{ kind: 'Tool' }, own], {}).names).toEqual({ group: 'a.io', version: 'v1', kind: 'Tool' });
  });

  it('keeps those that stand beside or above the new kind', () => {
    const { names } = resolveNames([{ shortNames: ['${S}'] }, { kind: 'Tool', plural: 'tooling' }, own], { S: 'tl' });
    expect(names).toMatchObject({ kind: 'Tool', plural: 'tooling', shortNames: ['tl'] });
  });

  it("takes a '-' after the colon for part of the default, and blames it only where that default is used", () => {
    expect(resolveNames([{ group: 'app${STAGE:-dev}.io' }, own], {}).names?.group).toBe('app-dev.io');
    const { problems } = resolveNames([{ group: '${G:-b.io}' }, own], { G: 'A_B' });
    expect(problems).toEqual([expect.not.stringContaining('shell')]);
  });

  it.each<[Partial<ResourceNames>, string]>([
    [{ group: '${G}' }, "`group` is 'A_B' (from ${G}), which Kubernetes would refuse."],
    [{ group: '${UNSET:-b.io}' }, 'is part of the default. Write ${UNSET:b.io}.'],
    [{ version: '1' }, "`version` is '1', which"],
    [{ kind: () => 'Web Page' }, "`kind` is 'Web Page' (from a function)"],
    [{ plural: 'Gadgets' }, "`plural` is 'Gadgets'"],
    [{ shortNames: [''] }, "`shortNames` is ''"],
    [{ shortNames: 'gd' as never }, 'Use a list.'],
    [{ scope: 'cluster' as never }, "Use 'Namespaced' or 'Cluster'."],
  ])('refuses %j', (names, problem) => {
    expect(resolveNames([names, own], { G: 'A_B' })).toEqual({ problems: [expect.stringContaining(problem)] });
  });
});
