/** Milliseconds, or '250ms', '30s', '5m', '1h'. Not a template type: a method's literals widen to string. */
export type Duration = number | string;
