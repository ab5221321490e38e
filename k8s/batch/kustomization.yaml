# One job on pods of its own, with no standing cluster. Edit document.yaml to say what it does.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: graphfuse
resources: [batch.yaml]
components: [../image]
configMapGenerator:
  - name: graphfuse-batch
    files: [document.yaml]
