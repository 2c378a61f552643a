# Put POSTGRES_PASSWORD, GRADCAST_SECRET_KEY and GRADCAST_ENCRYPTION_KEY in a .env file beside
# this one. docs/operating.md has the steps.

x-gradcast: &gradcast
  build: .
  restart: unless-stopped
  environment:
    DATABASE_URL: postgres://gradcast@postgres/gradcast
    PGPASSWORD: ${POSTGRES_PASSWORD:?Set it in .env}
    REDIS_URL: redis://redis:6379/0
    GRADCAST_SECRET_KEY: ${GRADCAST_SECRET_KEY:?Set it in .env}
    GRADCAST_ENCRYPTION_KEY: ${GRADCAST_ENCRYPTION_KEY:?Set it in .env}
    GRADCAST_PRODUCTION: "true"
    GRADCAST_HOSTS: ${GRADCAST_HOSTS:-}
    GRADCAST_HTTPS: ${GRADCAST_HTTPS:-false}
    GRADCAST_TIME_ZONE: ${GRADCAST_TIME_ZONE:-UTC}
    GRADCAST_INSTITUTION: ${GRADCAST_INSTITUTION:-}
    GRADCAST_URL: ${GRADCAST_URL:-}
    GRADCAST_COLLECTING_NETWORKS: ${GRADCAST_COLLECTING_NETWORKS:-}
    GRADCAST_EMAIL_URL: ${GRADCAST_EMAIL_URL:-}
    GRADCAST_EMAIL_FROM: ${GRADCAST_EMAIL_FROM:-}
    GRADCAST_OIDC_ISSUER: ${GRADCAST_OIDC_ISSUER:-}
    GRADCAST_OIDC_CLIENT_ID: ${GRADCAST_OIDC_CLIENT_ID:-}
    GRADCAST_OIDC_CLIENT_SECRET: ${GRADCAST_OIDC_CLIENT_SECRET:-}
    GRADCAST_OIDC_CLAIM: ${GRADCAST_OIDC_CLAIM:-}
    GRADCAST_OIDC_ONLY: ${GRADCAST_OIDC_ONLY:-false}
    GRADCAST_METRICS_TOKEN: ${GRADCAST_METRICS_TOKEN:-}
    GRADCAST_SESSION_HOURS: ${GRADCAST_SESSION_HOURS:-12}
    GRADCAST_API_RATE: ${GRADCAST_API_RATE:-20000}
    GRADCAST_LEASE_SECONDS: ${GRADCAST_LEASE_SECONDS:-45}
    GRADCAST_SHARED_FROM_SECONDS: ${GRADCAST_SHARED_FROM_SECONDS:-3}
  depends_on:
    migrate:
      condition: service_completed_successfully
    redis:
      condition: service_healthy

services:
  migrate:
    <<: *gradcast
    command: gradcast migrate --no-input
    restart: "no"
    depends_on:
      postgres:
        condition: service_healthy

  web:
    <<: *gradcast
    command: gunicorn gradcast.wsgi --bind 0.0.0.0:8000 --workers 2 --threads 4 --timeout 120
    ports:
      - "127.0.0.1:8000:8000"
    healthcheck:
      test:
        - CMD
        - python
        - -c
        - import urllib.request as u; u.urlopen("http://localhost:8000/ready/")
      interval: 15s

  worker:
    <<: *gradcast
    command: celery --app gradcast.celery worker --concurrency 2 --without-mingle --without-gossip
    # A tenth of the usual weight, so that pages go before a training when the cores are full.
    cpu_shares: 102

  scheduler:
    <<: *gradcast
    command: celery --app gradcast.celery beat

  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: gradcast
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Set it in .env}
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      test: pg_isready --host localhost --username gradcast
      interval: 5s

  redis:
    image: redis:7
    restart: unless-stopped
    healthcheck:
      test: redis-cli ping
      interval: 5s

volumes:
  postgres:
