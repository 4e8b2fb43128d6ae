/** A kubeconfig in a Secret of the primary's namespace, or a name in `OperatorOptions.clusters`. */
export type ClusterRef =
  | {
      /** The Secret's name. */
      secret: string;
      /** The key that holds the kubeconfig. Default 'kubeconfig', then 'value'. */
      key?: string;
    }
  | string;
