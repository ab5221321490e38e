# From the repository's root: docker build -f deploy/Dockerfile -t graphfuse .
FROM --platform=$BUILDPLATFORM golang:1.26 AS build
ARG TARGETOS TARGETARCH VERSION=dev
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
RUN CGO_ENABLED=0 GOOS=$TARGETOS GOARCH=$TARGETARCH \
    go build -trimpath -ldflags "-s -w -X main.version=$VERSION" -o /graphfuse ./cmd/graphfuse \
    && mkdir -p -m 1777 /folders/data /folders/scratch /folders/tmp

FROM scratch
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build --chown=65532:65532 /folders/ /
COPY --from=build /graphfuse /graphfuse
USER 65532:65532
WORKDIR /data
ENTRYPOINT ["/graphfuse"]
