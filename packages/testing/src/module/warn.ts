/** Prints a warning about the test itself, which nobody would see among the operator's `logs`. */
export function warnInTest(code: `KW_${string}`, message: string): void {
  process.emitWarning(message, { type: 'KubewrightWarning', code });
}

/** Passes each message on once, though each run of an exploration finds the same rights missing. */
export function missingRightReporter(
  report = (message: string): void => warnInTest('KW_MISSING_RIGHT', message),
): (message: string) => void {
  if (typeof report !== 'function') throw new Error('`onMissingRight` takes a function of the message.');
  const reported = new Set<string>();
  return (message) => {
    if (reported.has(message)) return;
    reported.add(message);
    report(message);
  };
}
