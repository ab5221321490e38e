# Name your build of deploy/Dockerfile here, once for all the manifests.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
images:
  - name: graphfuse
    newName: graphfuse
    newTag: latest
