# From the repository's root: docker build -f deploy/Dockerfile -t sayso .
FROM rust:1-bookworm AS build
WORKDIR /src
COPY Cargo.toml Cargo.lock ./
COPY .cargo .cargo
COPY crates crates
COPY src-tauri src-tauri
RUN cargo build --locked --release --package sayso

FROM debian:bookworm-slim
RUN apt-get update \
    && apt-get install --yes --no-install-recommends ca-certificates \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --system --uid 10001 sayso \
    && install --directory --owner sayso --mode 0700 /data
COPY --from=build /src/target/release/sayso /usr/local/bin/
USER 10001
ENV SAYSO_LISTEN=0.0.0.0:7296 SAYSO_DATABASE=sqlite:///data/sayso.db
VOLUME /data
EXPOSE 7296
ENTRYPOINT ["sayso"]
CMD ["serve"]
