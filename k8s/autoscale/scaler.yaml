apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  name: graphfuse-worker
spec:
  scaleTargetRef: {name: graphfuse-worker}
  minReplicaCount: 2 # the count follows jobs, not their size: the largest job must fit on these
  maxReplicaCount: 20
  triggers:
    # A job's message stays unacknowledged until the job ends, so the lag is the queued and running jobs.
    - type: nats-jetstream
      metadata:
        natsServerMonitoringEndpoint: nats.graphfuse.svc.cluster.local:8222
        account: GRAPHFUSE
        stream: graphfuse-queue
        consumer: coordinators
        lagThreshold: "1"
