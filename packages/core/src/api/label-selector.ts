/**
 * Text as for kubectl, such as `'tier in (a,b),!legacy'`, or a LabelSelector as a spec holds it. An empty one selects
 * every object.
 */
export type LabelSelectorLike =
  | string
  | {
      /** Labels that an object must have, with these values. */
      readonly matchLabels?: Readonly<Record<string, string>>;
      /** All must hold. `In` and `NotIn` take values; `Exists` and `DoesNotExist` take none. */
      readonly matchExpressions?: readonly {
        readonly key: string;
        readonly operator: string;
        readonly values?: readonly string[];
      }[];
    };
