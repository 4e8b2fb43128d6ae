const SIGNALS = Object.freeze(['SIGTERM', 'SIGINT'] as const);
/** Marks the listener of an operator that has not stopped yet, so that other operators in the process can see it. */
const AT_WORK = Symbol.for('kubewright.at-work');
/** Time for the log to be written out, and for the process to end by itself. */
const EXIT_AFTER = 1000;

/** Stops an operator on SIGTERM and SIGINT, and then makes sure that the process ends. */
export class ShutdownSignals {
  private signalled = false;
  private readonly listener = Object.assign(() => this.onSignal(), { [AT_WORK]: true });

  constructor(private readonly stop: () => Promise<void>) {}

  listen(): void {
    this.release();
    if (!this.signalled) for (const signal of SIGNALS) process.on(signal, this.listener);
  }

  /** After a signal the listener stays: npm passes on a Ctrl-C that the terminal has already delivered. */
  release(): void {
    if (!this.signalled) for (const signal of SIGNALS) process.off(signal, this.listener);
  }

  private onSignal(): void {
    if (this.signalled) return;
    this.signalled = true;
    void this.stop().finally(() => {
      this.listener[AT_WORK] = false;
      if (process.listeners('SIGTERM').some((other) => Reflect.get(other, AT_WORK))) return;
      // Raising the signal again, as Nest does, would not end process 1 of a container.
      setTimeout(() => process.exit(), EXIT_AFTER).unref();
    });
  }
}
