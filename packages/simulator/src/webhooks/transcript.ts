/** Thrown through a write that needs an answer which has not arrived. */
export class Unanswered {
  constructor(readonly answers: Promise<unknown>) {}
}

/** Records the answers that one request has been given, so that each attempt at the request gets the same answers. */
export class Transcript {
  private readonly results = new Map<string, unknown>();
  private readonly counts = new Map<string, number>();

  /** Begins an attempt. */
  rewind(): void {
    this.counts.clear();
  }

  /** When an attempt asks a question for the nth time, it gets the answer that was recorded for the nth time. */
  recall<T>(question: string, find: () => T): T {
    const count = (this.counts.get(question) ?? 0) + 1;
    this.counts.set(question, count);
    const key = `${count} ${question}`;
    if (!this.results.has(key)) this.results.set(key, find());
    return this.results.get(key) as T;
  }

  /** Asks all at once. Throws `Unanswered` until all have their answers. No `find` may reject. */
  recallAll<T>(questions: readonly { question: string; find: () => Promise<T> }[]): T[] {
    const slots = questions.map(({ question, find }) =>
      this.recall(question, () => {
        const slot: { answer?: T; arrival: Promise<unknown> } = { arrival: find().then((it) => (slot.answer = it)) };
        return slot;
      }),
    );
    if (slots.every((slot) => 'answer' in slot)) return slots.map(({ answer }) => answer!);
    throw new Unanswered(Promise.all(slots.map(({ arrival }) => arrival)));
  }
}
