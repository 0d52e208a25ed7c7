# The daemon with no audio devices. From the top of the repository:
#
#     docker build -f deploy/Dockerfile -t verbatim .

FROM rust:1.95-bookworm AS build
WORKDIR /src
COPY . .
RUN cargo install --locked --no-default-features --path . --root /usr/local

FROM debian:bookworm-slim
RUN apt-get update \
    && apt-get install -y --no-install-recommends ca-certificates tzdata \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 1000 verbatim \
    && install -d -o verbatim /srv/verbatim
COPY --from=build /usr/local/bin/verbatim /usr/local/bin/
USER verbatim
WORKDIR /srv/verbatim
# One volume holds the store, the configuration, the clips, the records and the model files.
ENV XDG_CACHE_HOME=/srv/verbatim/cache
RUN verbatim init
VOLUME /srv/verbatim
EXPOSE 8765
ENTRYPOINT ["verbatim"]
CMD ["serve", "--listen", "0.0.0.0:8765"]
