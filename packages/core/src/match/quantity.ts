/** An exact amount in billionths, the finest that Kubernetes keeps, and the notation that it was written in. */
interface Quantity {
  readonly nanos: bigint;
  readonly format: 'decimal' | 'binary' | 'exponent';
  /** The text as given, if the server would take it for canonical and keep it. */
  readonly kept?: string;
}

const QUANTITY = /^([+-]?)(\d*)(?:\.(\d*))?(?:([KMGTPE]i)|([numkMGTPE]?)|[eE]([+-]?\d{1,3}))$/;
const DECIMAL_SUFFIXES = ['n', 'u', 'm', '', 'k', 'M', 'G', 'T', 'P', 'E'];
const BINARY_SUFFIXES = ['', 'Ki', 'Mi', 'Gi', 'Ti', 'Pi', 'Ei'];
const ONE = 10n ** 9n;
const MILLI = 10n ** 6n;
const LARGEST_BINARY = (2n ** 63n - 1n) * ONE;

/** The text that the server stores for a quantity, or undefined if the value is none. */
export function canonicalQuantity(value: string | number): string | undefined {
  const quantity = parse(value);
  if (!quantity) return undefined;
  const { nanos, format, kept } = quantity;
  if (kept !== undefined) return kept;
  if (nanos === 0n) return '0';
  if (format === 'binary' && nanos % ONE === 0n && abs(nanos) >= 1024n * ONE) {
    const [amount, steps] = factorOut(nanos / ONE, 1024n);
    return `${amount}${BINARY_SUFFIXES[steps]}`;
  }
  const [amount, steps] = factorOut(nanos, 1000n);
  if (format === 'exponent') return steps === 3 ? `${amount}` : `${amount}e${steps * 3 - 9}`;
  const largest = Math.min(steps, DECIMAL_SUFFIXES.length - 1);
  return `${amount * 1000n ** BigInt(steps - largest)}${DECIMAL_SUFFIXES[largest]}`;
}

/** Whether two values are the same amount. With `roundUpTo: 'milli'`, as the server rounds a resource list. */
export function sameQuantity(a: unknown, b: unknown, options: { roundUpTo?: 'milli' } = {}): boolean {
  const [first, second] = [parse(a), parse(b)];
  if (!first || !second) return false;
  const unit = options.roundUpTo === 'milli' ? MILLI : 1n;
  return divideAwayFromZero(first.nanos, unit) === divideAwayFromZero(second.nanos, unit);
}

/** A quantity in billionths, or undefined if the value is none. */
export function amountOf(value: unknown): bigint | undefined {
  return parse(value)?.nanos;
}

function parse(value: unknown): Quantity | undefined {
  if (typeof value !== 'string' && typeof value !== 'number') return undefined;
  const text = String(value).trim();
  const [, sign, whole = '', fraction = '', binary, decimal, exponent] = QUANTITY.exec(text) ?? [];
  if (whole + fraction === '') return undefined;

  const power = decimal === undefined ? Number(exponent ?? 0) : DECIMAL_SUFFIXES.indexOf(decimal) * 3 - 9;
  const scale = power - fraction.length;
  const steps = BINARY_SUFFIXES.indexOf(binary ?? '');
  const digits = BigInt(whole + fraction) * 1024n ** BigInt(steps);
  const exact = scale >= -9 ? digits * 10n ** BigInt(scale + 9) : divideAwayFromZero(digits, 10n ** BigInt(-scale - 9));
  const size = binary && exact > LARGEST_BINARY ? LARGEST_BINARY : exact;

  // The server's own shortcut: it keeps text that looks canonical at a glance, such as `+1`, `007` or `1.234`.
  const significant = (whole.replace(/^0+/, '') || '0') + fraction;
  const looksCanonical = binary
    ? fraction === '' && significant.length <= 14 - steps * 3 && BigInt(significant) % 8n !== 0n
    : significant.length <= 18 && scale >= -9 && scale % 3 === 0 && !/^0|000$/.test(significant);
  return {
    nanos: sign === '-' ? -size : size,
    format: binary ? 'binary' : exponent === undefined ? 'decimal' : 'exponent',
    kept: looksCanonical ? text : undefined,
  };
}

function factorOut(amount: bigint, base: bigint): [amount: bigint, steps: number] {
  let steps = 0;
  for (; amount % base === 0n; steps++) amount /= base;
  return [amount, steps];
}

function divideAwayFromZero(amount: bigint, divisor: bigint): bigint {
  const size = (abs(amount) + divisor - 1n) / divisor;
  return amount < 0n ? -size : size;
}

function abs(amount: bigint): bigint {
  return amount < 0n ? -amount : amount;
}
