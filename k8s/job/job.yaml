apiVersion: batch/v1
kind: Job
metadata:
  name: graphfuse-job
spec:
  backoffLimit: 3
  podFailurePolicy:
    rules:
      - {action: Ignore, onPodConditions: [{type: DisruptionTarget, status: "True"}]}
      - {action: FailJob, onExitCodes: {operator: In, values: [2]}} # the job or its input must change
  template:
    metadata:
      labels: {graphfuse: submitter}
    spec:
      restartPolicy: Never
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext: {runAsNonRoot: true, runAsUser: 65532, runAsGroup: 65532, fsGroup: 65532, seccompProfile: {type: RuntimeDefault}}
      containers:
        - name: submit
          image: graphfuse
          # A replacement pod has the same id, so it waits for the same job.
          args: [jobs, submit, /job/document.yaml, --id, $(JOB_ID), --wait]
          env:
            - name: JOB_ID
              valueFrom: {fieldRef: {fieldPath: "metadata.labels['batch.kubernetes.io/controller-uid']"}}
            - {name: GRAPHFUSE_NATS, value: "nats://nats-0.nats:4222,nats://nats-1.nats:4222,nats://nats-2.nats:4222"}
            - {name: GRAPHFUSE_NATS_USER, value: submitter}
            - name: GRAPHFUSE_NATS_PASSWORD
              valueFrom: {secretKeyRef: {name: graphfuse-submitter, key: password}}
          resources:
            requests: {cpu: 10m, memory: 64Mi}
            limits: {memory: 128Mi}
          securityContext: {allowPrivilegeEscalation: false, readOnlyRootFilesystem: true, capabilities: {drop: [ALL]}}
          volumeMounts: [{name: job, mountPath: /job, readOnly: true}]
      volumes: [{name: job, configMap: {name: graphfuse-job}}]
