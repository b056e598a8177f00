# From the repository root: docker build -f packaging/docker/Dockerfile -t seqthink .
# scripts/package writes the last stage alone to dist/docker, beside a ready binary.
FROM rust:1.95-alpine AS build
RUN apk add --no-cache musl-dev
WORKDIR /source
COPY . .
RUN cargo build --locked --release -p seqthink && cp target/release/seqthink /seqthink

FROM alpine:3.23
RUN adduser -D -u 10001 -h /data seqthink
COPY --from=build /seqthink /usr/local/bin/seqthink
COPY LICENSE /usr/share/licenses/seqthink/LICENSE
# No VOLUME line: it would make an anonymous volume, which `docker run --rm` deletes. With
# SEQTHINK_CONTAINER set, the first reply says so unless something lasting is mounted on /data.
ENV HOME=/data XDG_DATA_HOME=/data SEQTHINK_CONTAINER=1
USER 10001:10001
ENTRYPOINT ["seqthink"]
