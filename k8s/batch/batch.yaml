apiVersion: batch/v1
kind: Job
metadata:
  name: graphfuse-batch
spec:
  # Pod 0 is the NATS server and the coordinator, and the others are workers.
  # Keep completions, parallelism and --size equal.
  completionMode: Indexed
  completions: 3
  parallelism: 3
  successPolicy:
    rules: [{succeededIndexes: "0"}]
  backoffLimit: 3
  podFailurePolicy:
    rules:
      - {action: Ignore, onPodConditions: [{type: DisruptionTarget, status: "True"}]}
      - {action: FailJob, onExitCodes: {operator: In, values: [2]}} # the job or its input must change
  template:
    metadata:
      labels: {app: graphfuse-batch}
    spec:
      restartPolicy: Never
      subdomain: graphfuse-batch
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext: {runAsNonRoot: true, runAsUser: 65532, runAsGroup: 65532, fsGroup: 65532, seccompProfile: {type: RuntimeDefault}}
      terminationGracePeriodSeconds: 40
      containers:
        - name: graphfuse
          image: graphfuse
          args: [batch, /job/document.yaml, --index, $(INDEX), --size, "3", --workers, "0", --listen, "0.0.0.0:4222", --store, /scratch]
          envFrom:
            - secretRef: {name: graphfuse-s3, optional: true}
          env:
            - name: INDEX
              valueFrom: {fieldRef: {fieldPath: "metadata.annotations['batch.kubernetes.io/job-completion-index']"}}
            - {name: GRAPHFUSE_NATS, value: "nats://graphfuse-batch-0.graphfuse-batch:4222"}
            - name: GRAPHFUSE_NATS_TOKEN
              valueFrom: {secretKeyRef: {name: graphfuse-batch, key: password}}
            - {name: GRAPHFUSE_ALLOW, value: "s3://networks/"}
            - {name: GOMEMLIMIT, value: 7GiB}
          resources:
            requests: {cpu: "4", memory: 8Gi, ephemeral-storage: 20Gi}
            limits: {cpu: "4", memory: 8Gi}
          securityContext: {allowPrivilegeEscalation: false, readOnlyRootFilesystem: true, capabilities: {drop: [ALL]}}
          volumeMounts:
            - {name: job, mountPath: /job, readOnly: true}
            - {name: scratch, mountPath: /scratch}
      volumes:
        - {name: job, configMap: {name: graphfuse-batch}}
        - {name: scratch, emptyDir: {}}
---
apiVersion: v1
kind: Service
metadata:
  name: graphfuse-batch
spec:
  clusterIP: None
  publishNotReadyAddresses: true
  selector: {app: graphfuse-batch}
  ports: [{name: nats, port: 4222}]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: graphfuse-batch
spec:
  podSelector: {matchLabels: {app: graphfuse-batch}}
  policyTypes: [Ingress]
  ingress:
    - from: [{podSelector: {matchLabels: {app: graphfuse-batch}}}]
      ports: [{port: 4222}]
