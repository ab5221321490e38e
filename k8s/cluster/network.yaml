apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: nats
spec:
  podSelector: {matchLabels: {app: nats}}
  policyTypes: [Ingress]
  ingress:
    - from: [{podSelector: {matchLabels: {app: nats}}}]
      ports: [{port: 6222}]
    - from:
        - podSelector: {matchExpressions: [{key: graphfuse, operator: In, values: [service, submitter]}]}
      ports: [{port: 4222}]
    # Monitoring asks for no password, so only the autoscaler reaches it.
    - from: [{namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: keda}}}]
      ports: [{port: 8222}]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: graphfuse-service
spec:
  podSelector: {matchLabels: {graphfuse: service}}
  policyTypes: [Ingress]
  ingress:
    - from: [{namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: monitoring}}}]
      ports: [{port: 8080}]
