import {
  messageOf,
  type Awaitable,
  type EngineListener,
  type PassListener,
  type State,
} from '../../../core/src/internal.js';
import { Journal } from './journal.js';

/** Listens to a dry run, and keeps a journal for each primary. */
export class Journals implements EngineListener {
  /** The journal of the pass under way. */
  current: Journal | undefined;
  private readonly byUid = new Map<string, Journal>();

  constructor(private readonly onProgress: (done: number) => void) {}

  get all(): Journal[] {
    return [...this.byUid.values()];
  }

  queue(): undefined {}

  forget(): void {}

  async pass<T>(_kind: unknown, state: State, work: (listener: PassListener) => Awaitable<T>): Promise<T> {
    const journal = this.byUid.get(state.uid) ?? new Journal(state);
    this.byUid.set(state.uid, (this.current = journal));
    try {
      return await work(journal);
    } catch (error) {
      journal.problems.push({ reason: 'PassFailed', message: messageOf(error) });
      throw error;
    } finally {
      this.current = undefined;
      this.onProgress(this.byUid.size);
    }
  }
}
