# From the top of the checkout: docker build -f deploy/Dockerfile -t switchboard .

FROM golang:1.26-trixie AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
RUN go build -trimpath -o /switchboard ./cmd/switchboard

FROM node:24-trixie-slim
RUN apt-get update && apt-get install -y --no-install-recommends ca-certificates curl git && rm -rf /var/lib/apt/lists/*
# The CLIs, at the versions that the tests run.
COPY tools/package.json tools/package-lock.json /opt/clis/
RUN npm ci --prefix /opt/clis --include=dev --no-audit --no-fund && npm cache clean --force
COPY --from=build /switchboard /usr/local/bin/switchboard

RUN useradd --create-home --home-dir /var/lib/switchboard --uid 10001 switchboard
USER switchboard
WORKDIR /var/lib/switchboard
# It holds the data folder, and the CLIs' sign-ins and sessions.
VOLUME /var/lib/switchboard
ENV PATH=/opt/clis/node_modules/.bin:$PATH SWITCHBOARD_DATA_DIR=/var/lib/switchboard/data SWITCHBOARD_LISTEN=0.0.0.0:8766
EXPOSE 8766
HEALTHCHECK CMD ["curl", "--fail", "--silent", "http://127.0.0.1:8766/readyz"]
# Run it with --init, which reaps what agents leave behind.
ENTRYPOINT ["switchboard"]
CMD ["serve"]
