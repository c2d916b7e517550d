# Two nodes on PostgreSQL. Put DATABASE_PASSWORD and SECRET_KEY in deploy/.env, then:
#   docker compose -f deploy/compose.yaml up --build
name: switchboard

x-environment: &environment
  SWITCHBOARD_DATABASE: postgres://switchboard@database/switchboard
  PGPASSWORD: ${DATABASE_PASSWORD:?choose a password}
  SWITCHBOARD_SECRET_KEY: ${SECRET_KEY:?choose 32 characters or more}

x-node: &node
  build: {context: .., dockerfile: deploy/Dockerfile}
  init: true
  restart: unless-stopped
  stop_grace_period: 45s
  depends_on:
    database: {condition: service_healthy}

services:
  database:
    image: postgres:18
    restart: unless-stopped
    environment:
      POSTGRES_USER: switchboard
      POSTGRES_PASSWORD: ${DATABASE_PASSWORD:?choose a password}
    volumes: [database:/var/lib/postgresql]
    healthcheck:
      test: [CMD, pg_isready, --host=127.0.0.1, --username=switchboard]
      interval: 2s
      retries: 30

  # Each node has a name of its own, since a container's host name does not outlive it.
  # The main listener can start agents, so it is published on loopback only.
  first:
    <<: *node
    environment: {<<: *environment, SWITCHBOARD_NODE: first}
    ports: ["127.0.0.1:8766:8766"]
    volumes: [first:/var/lib/switchboard]

  second:
    <<: *node
    environment: {<<: *environment, SWITCHBOARD_NODE: second}
    ports: ["127.0.0.1:8768:8766"]
    volumes: [second:/var/lib/switchboard]

volumes:
  database:
  first:
  second:
