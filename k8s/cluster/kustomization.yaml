# A standing cluster. It needs the secrets that docs/cluster.md makes.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: graphfuse
resources:
  - ../../deploy/nats
  - nats.yaml
  - coordinator.yaml
  - worker.yaml
  - network.yaml
components: [../image]
configMapGenerator:
  - name: graphfuse-service
    literals:
      - GRAPHFUSE_NATS=nats://nats-0.nats:4222,nats://nats-1.nats:4222,nats://nats-2.nats:4222
      - GRAPHFUSE_NATS_USER=service
      - GRAPHFUSE_HTTP=0.0.0.0:8080
      # Where jobs may read and write: prefixes, with commas.
      - GRAPHFUSE_ALLOW=s3://networks/
