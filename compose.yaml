# Not yet built or run. Put an HTTPS proxy in front of port 8000: see docs/server.md.
x-codealoud: &codealoud
  build: .
  restart: unless-stopped
  volumes: [data:/data]
  environment:
    CODEALOUD_URL: ${CODEALOUD_URL:?the https address that people use}
    CODEALOUD_BEHIND_PROXY: "1"
    DATABASE_URL: postgres://codealoud:${POSTGRES_PASSWORD:?letters and digits}@database/codealoud
    CELERY_BROKER_URL: redis://redis:6379
  depends_on:
    database: { condition: service_healthy }
    redis: { condition: service_started }

services:
  web:
    <<: *codealoud
    command: start --host 0.0.0.0 --no-worker --processes 4
    ports: ["127.0.0.1:8000:8000"]
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:8000/health/')"]
  training:
    <<: *codealoud
    command: worker --queue training
  work:
    <<: *codealoud
    command: worker --queue work
  database:
    image: postgres:15
    restart: unless-stopped
    volumes: [database:/var/lib/postgresql/data]
    environment:
      POSTGRES_USER: codealoud
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD}
    healthcheck:
      test: pg_isready -h 127.0.0.1 -U codealoud
      interval: 5s
  redis:
    image: redis:7
    restart: unless-stopped

volumes:
  data:
  database:
