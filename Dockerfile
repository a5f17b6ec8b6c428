FROM golang:1.26-bookworm AS build
WORKDIR /src
COPY . .
RUN CGO_ENABLED=0 go build -trimpath -o /tubelet ./cmd/tubelet

FROM debian:bookworm-slim
RUN apt-get update && apt-get install -y --no-install-recommends ffmpeg ca-certificates && rm -rf /var/lib/apt/lists/* \
	&& useradd --system --uid 10001 --create-home --home-dir /data tubelet
COPY --from=build /tubelet /usr/bin/tubelet
COPY LICENSE NOTICE /usr/share/doc/tubelet/
USER tubelet
# The model's cache and the data folder are both in the home.
VOLUME /data
WORKDIR /data
ENTRYPOINT ["tubelet"]
CMD ["--help"]
