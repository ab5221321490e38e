.PHONY: image soak test-s3 test-k8s

## image: the container image, as graphfuse:latest
image:
	docker build -f deploy/Dockerfile --build-arg VERSION=$(VERSION) -t graphfuse .

## soak: JOBS small jobs on real processes, which are killed, frozen and stopped at random
soak: JOBS ?= 200
soak: SEED ?= 1
soak:
	$(GO) test ./deploy -count 1 -timeout 2h -v -run TestSoak -soak $(JOBS) -seed $(SEED)

## test-s3: the manifests' jobs against SeaweedFS; needs weed on PATH
test-s3: # one test at a time, since two SeaweedFS servers on one machine and port reach each other's data
	$(GO) test ./deploy -count 1 -parallel 1 -v -run TestKubernetes -seaweedfs

## test-k8s: the manifests against a real API server; needs etcd, kube-apiserver and kubectl on PATH
test-k8s:
	$(GO) test ./deploy -count 1 -v -run TestAPIServer -apiserver
