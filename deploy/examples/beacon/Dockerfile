# The add-on's manager and agent. From the top of the checkout:
#   docker build -f deploy/examples/beacon/Dockerfile -t IMAGE .
ARG BUILDER_IMAGE=golang:1.26.8
ARG RUNTIME_IMAGE=scratch

# Go cross-compiles, so no stage needs an emulator.
FROM --platform=$BUILDPLATFORM $BUILDER_IMAGE AS build
ARG TARGETOS
ARG TARGETARCH
WORKDIR /src
COPY . .
RUN --mount=type=cache,target=/go/pkg/mod --mount=type=cache,target=/root/.cache/go-build \
    CGO_ENABLED=0 GOOS=$TARGETOS GOARCH=$TARGETARCH go build -trimpath \
    -ldflags "-s -w" \
    -o /out/usr/local/bin/ ./deploy/examples/beacon
# The CA roots vouch for a hub with a public certificate. Go looks here last, so a base's own win.
RUN mkdir -p /out/etc/ssl /out/licenses && mkdir -m 1777 /out/tmp && \
    cp /etc/ssl/certs/ca-certificates.crt /out/etc/ssl/cert.pem && cp LICENSE NOTICE /out/licenses/

FROM $RUNTIME_IMAGE
COPY --from=build /out/ /
# A number, because the kubelet cannot check runAsNonRoot against a name.
USER 65532:65532
ENTRYPOINT ["/usr/local/bin/beacon"]
