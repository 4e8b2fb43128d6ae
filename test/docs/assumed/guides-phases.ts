import type { KubeObject } from 'kubewright';

export declare class Members {
  isDown(member: string): Promise<boolean>;
  mostAdvanced(store: KubeObject): Promise<string>;
  promote(member: string): Promise<void>;
}
