GO ?= go
VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo dev)
PLATFORMS ?= linux_amd64 linux_arm64 darwin_amd64 darwin_arm64 windows_amd64
BUILD = CGO_ENABLED=0 $(GO) build -trimpath -ldflags '-s -w -X main.version=$(VERSION)'

.PHONY: build demo test bench generate dist clean

## build: bin/graphfuse
build:
	$(GO) build -o bin/ ./cmd/graphfuse

## demo: the main job on generated data, over an embedded NATS server with three workers
demo: build
	bin/graphfuse sample --vertices 20000 --edges 500000 --groups 4 --out demo/data
	bin/graphfuse embed demo/data/edges.csv demo/data/weighted.csv \
		--covariates demo/data/covariates.csv --block-weights 1,1,0.4 --workers 3 --blocks 6 --report --out demo/result
	@echo 'Open demo/result/report.html in a browser.'

## test: every test; those of the report's page run where Chromium is installed
test:
	$(GO) test ./...

## bench: time graphfuse beside its peers; docs/performance.md has the suites and the Python set-up
SUITES ?= peers
PYTHON ?= python3
bench: build
	$(GO) run ./cmd/bench -python '$(PYTHON)' -graph '$(GRAPH)' $(SUITES)

## generate: the kernels' assembly
generate:
	$(GO) generate ./shared/kernel

## dist: a static archive for each platform, under dist/
dist: $(PLATFORMS:%=dist-%)

dist-%: NAME = graphfuse_$(VERSION)_$*
dist-%:
	rm -rf dist/$(NAME)
	GOOS=$(word 1,$(subst _, ,$*)) GOARCH=$(word 2,$(subst _, ,$*)) $(BUILD) -o dist/$(NAME)/ ./cmd/graphfuse
	cp -R README.md CHANGELOG.md docs dist/$(NAME)/
	mkdir dist/$(NAME)/echarts
	cp shared/report/echarts/LICENSE* shared/report/echarts/NOTICE dist/$(NAME)/echarts/
	tar -czf dist/$(NAME).tar.gz -C dist $(NAME)
	rm -rf dist/$(NAME)

clean:
	rm -rf bin demo dist

include deploy/cluster.mk
