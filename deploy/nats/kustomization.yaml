# Lets the manifests under k8s use these files.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
configMapGenerator:
  - name: nats
    files: [server.conf, cluster.conf]
