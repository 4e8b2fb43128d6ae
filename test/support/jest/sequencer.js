import Sequencer from '@jest/test-sequencer';

const SLOW =
  /package\.real|shards\.real|soak\.real|conformance\.real|webpage\.real|leadership\.real|control-plane\.real/;

/** With no timings from an earlier run, Jest goes by file size, and the slowest files are short. */
export default class SlowFirst extends Sequencer {
  async sort(tests) {
    const sorted = await super.sort(tests);
    return sorted.toSorted((a, b) => SLOW.test(b.path) - SLOW.test(a.path));
  }
}
