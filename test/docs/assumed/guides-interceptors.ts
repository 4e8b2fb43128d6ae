export declare class Calendar {
  isFrozen(): Promise<boolean>;
}
