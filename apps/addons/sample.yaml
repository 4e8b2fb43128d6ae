apiVersion: addons.example.com/v1
kind: Addon
metadata:
  name: monitoring
spec:
  kubeconfigSecret: edge
  manifests:
    - apiVersion: v1
      kind: Namespace
      metadata:
        name: monitoring
    - apiVersion: v1
      kind: ConfigMap
      metadata:
        name: scrape
        namespace: monitoring
      data:
        interval: 30s
