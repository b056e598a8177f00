# seqthink on PostgreSQL, for a team. See docs/teams.md.
#
#   echo "POSTGRES_PASSWORD=$(openssl rand -hex 24)" > .env
#   docker compose up -d
#   docker compose run --rm -T seqthink token create --project shop
name: seqthink

services:
  seqthink:
    build:
      context: ..
      dockerfile: packaging/docker/Dockerfile
    command: [serve]
    environment:
      SEQTHINK_STORE: postgres://seqthink:${POSTGRES_PASSWORD}@postgres:5432/seqthink?sslmode=disable
      SEQTHINK_LISTEN: 0.0.0.0:8377
      SEQTHINK_ALLOW_HOST: ${SEQTHINK_ALLOW_HOST:-}
    ports:
      # Loopback, for a TLS proxy on this machine: tokens must not cross a network in the clear.
      - 127.0.0.1:8377:8377
    depends_on:
      postgres:
        condition: service_healthy
    healthcheck:
      test: [CMD, wget, -qO-, http://127.0.0.1:8377/health]
      interval: 10s
    restart: unless-stopped
    read_only: true
    cap_drop: [ALL]
    logging:
      # It rotates, which the default driver does not.
      driver: local

  postgres:
    image: postgres:18-alpine
    environment:
      POSTGRES_USER: seqthink
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in deploy/.env}
    volumes:
      - postgres:/var/lib/postgresql
    healthcheck:
      # By TCP, since the socket also answers while the database is first being made.
      test: [CMD, pg_isready, -h, 127.0.0.1, -U, seqthink]
      interval: 2s
      retries: 30
    restart: unless-stopped

volumes:
  postgres:
