# Copy env.example to .env, fill it in, and run `docker-compose up --detach --build` in this folder.
# docs/production.md has the rest.

x-loopwright: &loopwright
  # With no `image`, each service gets a tag of its own. Builds that share one collide.
  build:
    context: ..
    dockerfile: docker/Dockerfile
  # Reaps the solver of a worker that was killed.
  init: true
  restart: unless-stopped
  environment:
    DATABASE_URL: postgres://loopwright:${POSTGRES_PASSWORD:?set POSTGRES_PASSWORD in .env}@postgres/loopwright
    REDIS_URL: redis://redis:6379/0
    LOOPWRIGHT_SECRET_KEY: ${LOOPWRIGHT_SECRET_KEY:?set LOOPWRIGHT_SECRET_KEY in .env}
    LOOPWRIGHT_HOSTS: ${LOOPWRIGHT_HOSTS:-localhost,127.0.0.1}
    LOOPWRIGHT_HTTPS: ${LOOPWRIGHT_HTTPS:-on}
    LOOPWRIGHT_PROXIES: ${LOOPWRIGHT_PROXIES:-1}
    LOOPWRIGHT_METRICS_TOKEN: ${LOOPWRIGHT_METRICS_TOKEN:-}
    LOOPWRIGHT_SITE_URL: ${LOOPWRIGHT_SITE_URL:-}
    LOOPWRIGHT_EMAIL_URL: ${LOOPWRIGHT_EMAIL_URL:-}
    LOOPWRIGHT_EMAIL_FROM: ${LOOPWRIGHT_EMAIL_FROM:-}
    LOOPWRIGHT_WEBHOOK_NETWORKS: ${LOOPWRIGHT_WEBHOOK_NETWORKS:-}
    LOOPWRIGHT_HEARTBEAT: /tmp/heartbeat
    GUNICORN_CMD_ARGS: --bind 0.0.0.0:8000
  depends_on:
    setup:
      condition: service_completed_successfully
    redis:
      condition: service_healthy

x-heartbeat: &heartbeat
  test: [CMD-SHELL, 'test -n "$$(find "$$LOOPWRIGHT_HEARTBEAT" -mmin -1)"']
  interval: 15s
  start_period: 30s

services:
  # Migrates, and leaves new and changed levels of the pack for the background worker.
  setup:
    <<: *loopwright
    command: loopwright load_pack
    restart: "no"
    depends_on:
      postgres:
        condition: service_healthy
      redis:
        condition: service_healthy

  web:
    <<: *loopwright
    command: gunicorn config.wsgi --preload --workers ${LOOPWRIGHT_WEB_WORKERS:-2} --threads 2 --no-control-socket
    # For an HTTPS proxy on this machine.
    ports:
      - 127.0.0.1:${LOOPWRIGHT_PORT:-8000}:8000
    healthcheck:
      test: [CMD, python, -c, "import urllib.request; urllib.request.urlopen('http://127.0.0.1:8000/healthz')"]
      interval: 15s
      start_period: 120s

  worker:
    <<: *loopwright
    command: >-
      celery --app config.celery worker --queues live --hostname live@%h
      --concurrency ${LOOPWRIGHT_JUDGE_WORKERS:-4} --without-mingle --without-gossip --without-heartbeat
    healthcheck: *heartbeat

  background:
    <<: *loopwright
    command: >-
      celery --app config.celery worker --queues background --hostname background@%h
      --concurrency 1 --without-mingle --without-gossip --without-heartbeat
    healthcheck: *heartbeat

  beat:
    <<: *loopwright
    command: celery --app config.celery beat
    healthcheck: *heartbeat

  courier:
    <<: *loopwright
    command: loopwright deliver
    healthcheck: *heartbeat

  postgres:
    image: postgres:15
    restart: unless-stopped
    environment:
      POSTGRES_USER: loopwright
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set POSTGRES_PASSWORD in .env}
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      # Over TCP, since the server that runs while the database is first made listens only on a socket.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, loopwright]
      interval: 5s

  redis:
    image: redis:7
    restart: unless-stopped
    volumes:
      - redis:/data
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 5s

volumes:
  postgres:
  redis:
