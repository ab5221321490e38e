apiVersion: apps/v1
kind: Deployment
metadata:
  name: graphfuse-worker
spec:
  replicas: 2
  selector: {matchLabels: {app: graphfuse-worker}}
  template:
    metadata:
      labels: {app: graphfuse-worker, graphfuse: service}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext: {runAsNonRoot: true, runAsUser: 65532, runAsGroup: 65532, fsGroup: 65532, seccompProfile: {type: RuntimeDefault}}
      terminationGracePeriodSeconds: 40
      containers:
        - name: worker
          image: graphfuse
          args: [worker]
          envFrom:
            - configMapRef: {name: graphfuse-service}
          env:
            - name: GRAPHFUSE_NATS_PASSWORD
              valueFrom: {secretKeyRef: {name: graphfuse-service, key: password}}
            - {name: GOMEMLIMIT, value: 7GiB} # what the worker offers to jobs
          ports: [{name: http, containerPort: 8080}]
          livenessProbe: {httpGet: {path: /healthz, port: http}, timeoutSeconds: 10, periodSeconds: 20}
          readinessProbe: {httpGet: {path: /readyz, port: http}, timeoutSeconds: 5, periodSeconds: 5}
          resources:
            requests: {cpu: "4", memory: 8Gi}
            limits: {cpu: "4", memory: 8Gi} # the worker takes its threads from the limit
          securityContext: {allowPrivilegeEscalation: false, readOnlyRootFilesystem: true, capabilities: {drop: [ALL]}}
