apiVersion: v1
kind: Service
metadata:
  name: nats
spec:
  clusterIP: None
  publishNotReadyAddresses: true # the servers must find each other to become ready
  selector: {app: nats}
  ports:
    - {name: client, port: 4222}
    - {name: route, port: 6222}
    - {name: monitor, port: 8222}
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: nats
spec:
  serviceName: nats
  replicas: 3
  podManagementPolicy: Parallel
  selector: {matchLabels: {app: nats}}
  template:
    metadata:
      labels: {app: nats}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext: {runAsNonRoot: true, runAsUser: 65532, runAsGroup: 65532, fsGroup: 65532, seccompProfile: {type: RuntimeDefault}}
      topologySpreadConstraints:
        - {maxSkew: 1, topologyKey: kubernetes.io/hostname, whenUnsatisfiable: ScheduleAnyway, labelSelector: {matchLabels: {app: nats}}}
      containers:
        - name: nats
          image: nats:2.15-alpine
          command: [nats-server]
          args: [--config, /etc/graphfuse/cluster.conf, --name, $(POD_NAME), --addr, 0.0.0.0, --http_port, "8222", --store_dir, /jetstream]
          env:
            - name: POD_NAME
              valueFrom: {fieldRef: {fieldPath: "metadata.name"}}
            - name: NATS_SERVICE_PASSWORD
              valueFrom: {secretKeyRef: {name: graphfuse-service, key: password}}
            - name: NATS_SUBMITTER_PASSWORD
              valueFrom: {secretKeyRef: {name: graphfuse-submitter, key: password}}
            - name: NATS_ROUTE_PASSWORD
              valueFrom: {secretKeyRef: {name: graphfuse-route, key: password}}
            - {name: NATS_ROUTE_0, value: "nats://route:$(NATS_ROUTE_PASSWORD)@nats-0.nats:6222"}
            - {name: NATS_ROUTE_1, value: "nats://route:$(NATS_ROUTE_PASSWORD)@nats-1.nats:6222"}
            - {name: NATS_ROUTE_2, value: "nats://route:$(NATS_ROUTE_PASSWORD)@nats-2.nats:6222"}
            - {name: GOMEMLIMIT, value: 1700MiB}
          ports:
            - {name: client, containerPort: 4222}
            - {name: route, containerPort: 6222}
            - {name: monitor, containerPort: 8222}
          livenessProbe: {httpGet: {path: "/healthz?js-enabled-only=true", port: monitor}, timeoutSeconds: 10, periodSeconds: 30}
          readinessProbe: {httpGet: {path: /healthz, port: monitor}, timeoutSeconds: 5, periodSeconds: 5}
          resources:
            requests: {cpu: "1", memory: 2Gi}
            limits: {memory: 2Gi}
          securityContext: {allowPrivilegeEscalation: false, readOnlyRootFilesystem: true, capabilities: {drop: [ALL]}}
          volumeMounts:
            - {name: config, mountPath: /etc/graphfuse, readOnly: true}
            - {name: jetstream, mountPath: /jetstream}
      volumes:
        - {name: config, configMap: {name: nats}}
  volumeClaimTemplates:
    - metadata: {name: jetstream}
      spec:
        accessModes: [ReadWriteOnce]
        resources: {requests: {storage: 50Gi}}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: nats
spec:
  maxUnavailable: 1
  selector: {matchLabels: {app: nats}}
