# The standing cluster, with as many workers as unfinished jobs. It needs KEDA.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: graphfuse
resources: [../cluster, scaler.yaml]
patches:
  - target: {kind: Deployment, name: graphfuse-worker}
    patch: '[{"op": "remove", "path": "/spec/replicas"}]'
