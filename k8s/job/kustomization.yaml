# One job on the standing cluster. Edit document.yaml to say what it does.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: graphfuse
resources: [job.yaml]
components: [../image]
configMapGenerator:
  - name: graphfuse-job
    files: [document.yaml]
