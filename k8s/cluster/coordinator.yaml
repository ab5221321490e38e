apiVersion: apps/v1
kind: Deployment
metadata:
  name: graphfuse-coordinator
spec:
  replicas: 2
  selector: {matchLabels: {app: graphfuse-coordinator}}
  template:
    metadata:
      labels: {app: graphfuse-coordinator, graphfuse: service}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext: {runAsNonRoot: true, runAsUser: 65532, runAsGroup: 65532, fsGroup: 65532, seccompProfile: {type: RuntimeDefault}}
      terminationGracePeriodSeconds: 40
      containers:
        - name: coordinator
          image: graphfuse
          args: [coordinator, --scratch, /scratch]
          envFrom:
            - configMapRef: {name: graphfuse-service}
            - secretRef: {name: graphfuse-s3, optional: true}
          env:
            - name: GRAPHFUSE_NATS_PASSWORD
              valueFrom: {secretKeyRef: {name: graphfuse-service, key: password}}
            - {name: GOMEMLIMIT, value: 3500MiB}
          ports: [{name: http, containerPort: 8080}]
          livenessProbe: {httpGet: {path: /healthz, port: http}, timeoutSeconds: 10, periodSeconds: 20}
          readinessProbe: {httpGet: {path: /readyz, port: http}, timeoutSeconds: 5, periodSeconds: 5}
          resources:
            requests: {cpu: "2", memory: 4Gi, ephemeral-storage: 20Gi}
            limits: {memory: 4Gi}
          securityContext: {allowPrivilegeEscalation: false, readOnlyRootFilesystem: true, capabilities: {drop: [ALL]}}
          volumeMounts: [{name: scratch, mountPath: /scratch}]
      volumes: [{name: scratch, emptyDir: {}}]
