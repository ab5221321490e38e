# A cluster on one machine. Jobs read and write paths under $DATA, as $OWNER.
name: graphfuse

x-role: &role
  image: graphfuse
  build: {context: .., dockerfile: deploy/Dockerfile}
  restart: unless-stopped
  stop_grace_period: 40s
  read_only: true
  cap_drop: [ALL]
  depends_on: [nats]
  environment:
    GRAPHFUSE_NATS: nats://nats:4222
    GRAPHFUSE_NATS_USER: service
    GRAPHFUSE_NATS_PASSWORD: ${NATS_SERVICE_PASSWORD:?set it to a secret that starts with a letter}

services:
  nats:
    image: nats:2.15-alpine
    command: [--config, /etc/graphfuse/server.conf, --addr, 0.0.0.0, --store_dir, /jetstream]
    restart: unless-stopped
    ports: ["127.0.0.1:4222:4222"]
    volumes: ["./nats:/etc/graphfuse:ro", "jetstream:/jetstream"]
    environment:
      NATS_SERVICE_PASSWORD: ${NATS_SERVICE_PASSWORD:?set it to a secret that starts with a letter}
      NATS_SUBMITTER_PASSWORD: ${NATS_SUBMITTER_PASSWORD:?set it to a secret that starts with a letter}

  coordinator:
    <<: *role
    command: [coordinator, --data-root, /data, --scratch, /scratch]
    user: ${OWNER:?set it to the uid:gid that owns DATA}
    volumes: ["${DATA:?set it to the folder of inputs and results}:/data", "scratch:/scratch"]

  worker:
    <<: *role
    command: [worker]
    deploy:
      replicas: 2
      resources: {limits: {memory: 4g}}

volumes:
  jetstream:
  scratch:
