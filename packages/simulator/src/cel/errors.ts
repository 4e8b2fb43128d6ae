/** An error that the real server meets too, and for which it refuses the object. Any other error skips the rule. */
export class RuleError extends Error {}
