# Settings come from .env, beside this file. See docs/deployment.md.
name: breachclock

x-breachclock: &breachclock
  image: breachclock
  pull_policy: never
  env_file: .env
  environment:
    BREACHCLOCK_BASE_URL: ${BREACHCLOCK_BASE_URL:?Set it in .env}
    DATABASE_URL: postgres://breachclock:${POSTGRES_PASSWORD:?Set it in .env}@postgres/breachclock
    CELERY_BROKER_URL: redis://redis:6379/0
  volumes:
    - data:/var/lib/breachclock
  read_only: true
  tmpfs: [/tmp]
  init: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

x-process: &process
  <<: *breachclock
  restart: unless-stopped
  stop_grace_period: 30s
  depends_on:
    migrate: {condition: service_completed_successfully}
    redis: {condition: service_healthy}

x-check: &check
  interval: 30s
  timeout: 15s
  start_period: 2m

services:
  migrate:
    <<: *breachclock
    build: {context: .., dockerfile: deploy/Dockerfile}
    pull_policy: build
    command: [migrate]
    healthcheck: {disable: true}
    depends_on:
      postgres: {condition: service_healthy}

  web:
    <<: *process
    command: [serve, --only, web, --host, 0.0.0.0]
    # For the TLS proxy on this machine alone.
    ports: ["127.0.0.1:8000:8000"]
    healthcheck:
      <<: *check
      test: [CMD, python, /opt/breachclock/healthcheck.py, "web:8000", database]

  reminders:
    <<: *process
    command: [serve, --only, reminders]
    healthcheck:
      <<: *check
      test: [CMD, python, /opt/breachclock/healthcheck.py, "web:8000", reminder_worker]

  worker:
    <<: *process
    command: [serve, --only, worker]
    healthcheck:
      <<: *check
      test: [CMD, python, /opt/breachclock/healthcheck.py, "web:8000", general_worker]

  beat:
    <<: *process
    command: [serve, --only, beat]
    healthcheck:
      <<: *check
      test: [CMD, python, /opt/breachclock/healthcheck.py, "web:8000", beat]

  postgres:
    image: postgres:17-bookworm
    user: postgres
    restart: unless-stopped
    # Its log would otherwise quote the values in a statement that fails.
    command: [postgres, -c, log_error_verbosity=terse, -c, log_min_error_statement=panic]
    environment:
      POSTGRES_USER: breachclock
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Set it in .env}
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      # Over TCP, since the server that sets up a new volume listens only on its socket.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, breachclock]
      interval: 5s
      start_period: 1m

  redis:
    image: redis:7.2-bookworm
    user: redis
    restart: unless-stopped
    # It holds only ticks, so nothing is lost with its memory.
    command: [redis-server, --save, ""]
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 5s

volumes:
  data:
  postgres:
