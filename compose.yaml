# Every site is its own service, with its own volume. To sign in:
#   docker compose exec coordinator planpact link
# On PostgreSQL and Temporal, with two workers:
#   docker compose --env-file docs/examples/cluster.env up
name: planpact

x-environment: &environment
  PLANPACT_DATA: /data
  PLANPACT_BIND: 0.0.0.0
  PLANPACT_INTERNAL_URL: http://{name}:{port}
  PLANPACT_LINK_COMMAND: docker compose exec coordinator planpact link

x-site: &site
  build: .
  init: true
  restart: unless-stopped
  environment: *environment
  # Docker Desktop has this name already; on Linux it must be asked for.
  extra_hosts: ["host.docker.internal:host-gateway"]

x-engine: &engine
  <<: *site
  build: {context: ., args: {EXTRAS: "${PLANPACT_EXTRAS:-}"}}
  environment:
    <<: *environment
    PLANPACT_DATABASE_URL: ${PLANPACT_DATABASE_URL:-}
    PLANPACT_TEMPORAL_ADDRESS: ${PLANPACT_TEMPORAL_ADDRESS:-}
  networks: [default, cluster]
  depends_on:
    postgres: {condition: service_healthy, required: false}
    temporal: {condition: service_healthy, required: false}

x-health: &health
  interval: 5s
  timeout: 5s
  start_period: 60s

services:
  coordinator:
    <<: *engine
    command: [planpact, serve, coordinator]
    ports: ["127.0.0.1:8400:8400"]
    volumes: ["coordinator:/data"]
    healthcheck:
      <<: *health
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:8400/healthz')"]

  electricity:
    <<: *site
    command: [planpact, serve, electricity]
    ports: ["127.0.0.1:8401:8401"]
    volumes: ["electricity:/data"]
    healthcheck:
      <<: *health
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:8401/healthz')"]

  movers:
    <<: *site
    command: [planpact, serve, movers]
    ports: ["127.0.0.1:8402:8402"]
    volumes: ["movers:/data"]
    healthcheck:
      <<: *health
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:8402/healthz')"]

  mail:
    <<: *site
    command: [planpact, serve, mail]
    ports: ["127.0.0.1:8403:8403"]
    volumes: ["mail:/data"]
    healthcheck:
      <<: *health
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:8403/healthz')"]

  internet:
    <<: *site
    command: [planpact, serve, internet]
    ports: ["127.0.0.1:8404:8404"]
    volumes: ["internet:/data"]
    healthcheck:
      <<: *health
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:8404/healthz')"]

  tracker:
    <<: *site
    command: [planpact, serve, tracker]
    ports: ["127.0.0.1:8405:8405"]
    volumes: ["tracker:/data"]
    healthcheck:
      <<: *health
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:8405/healthz')"]

  people:
    <<: *site
    command: [planpact, serve, people]
    ports: ["127.0.0.1:8406:8406"]
    volumes: ["people:/data"]
    healthcheck:
      <<: *health
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:8406/healthz')"]

  contractors:
    <<: *site
    command: [planpact, serve, contractors]
    ports: ["127.0.0.1:8407:8407"]
    volumes: ["contractors:/data"]
    healthcheck:
      <<: *health
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:8407/healthz')"]

  finance:
    <<: *site
    command: [planpact, serve, finance]
    ports: ["127.0.0.1:8408:8408"]
    volumes: ["finance:/data"]
    healthcheck:
      <<: *health
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:8408/healthz')"]

  flights:
    <<: *site
    command: [planpact, serve, flights]
    ports: ["127.0.0.1:8409:8409"]
    volumes: ["flights:/data"]
    healthcheck:
      <<: *health
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:8409/healthz')"]

  hotels:
    <<: *site
    command: [planpact, serve, hotels]
    ports: ["127.0.0.1:8410:8410"]
    volumes: ["hotels:/data"]
    healthcheck:
      <<: *health
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:8410/healthz')"]

  transfers:
    <<: *site
    command: [planpact, serve, transfers]
    ports: ["127.0.0.1:8411:8411"]
    volumes: ["transfers:/data"]
    healthcheck:
      <<: *health
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:8411/healthz')"]

  events:
    <<: *site
    command: [planpact, serve, events]
    ports: ["127.0.0.1:8412:8412"]
    volumes: ["events:/data"]
    healthcheck:
      <<: *health
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:8412/healthz')"]

  process:
    <<: *site
    command: [planpact, serve, process]
    ports: ["127.0.0.1:8413:8413"]
    volumes: ["process:/data"]
    healthcheck:
      <<: *health
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:8413/healthz')"]

  practice:
    <<: *site
    command: [planpact, serve, practice]
    ports: ["127.0.0.1:8414:8414"]
    volumes: ["practice:/data"]
    healthcheck:
      <<: *health
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:8414/healthz')"]

  restaurants:
    <<: *site
    command: [planpact, serve, restaurants]
    ports: ["127.0.0.1:8415:8415"]
    volumes: ["restaurants:/data"]
    healthcheck:
      <<: *health
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:8415/healthz')"]

  cleaners:
    <<: *site
    command: [planpact, serve, cleaners]
    ports: ["127.0.0.1:8416:8416"]
    volumes: ["cleaners:/data"]
    healthcheck:
      <<: *health
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:8416/healthz')"]

  connectors:
    <<: *site
    command: [planpact, serve, connectors]
    ports: ["127.0.0.1:8417:8417"]
    volumes: ["connectors:/data"]
    healthcheck:
      <<: *health
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:8417/healthz')"]

  worker:
    <<: *engine
    profiles: [cluster]
    command: [planpact, serve, worker]
    deploy: {replicas: 2}

  postgres:
    image: postgres:17
    profiles: [cluster]
    user: postgres
    restart: unless-stopped
    environment:
      POSTGRES_USER: planpact
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:-}
    networks: [cluster]
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck:
      <<: *health
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, planpact]

  # The development server. It holds no state that matters: the sweep restarts whatever it loses.
  temporal:
    image: temporalio/temporal:1.7.0
    profiles: [cluster]
    restart: unless-stopped
    command: [server, start-dev, --headless, --ip, 0.0.0.0]
    networks: [cluster]
    healthcheck:
      <<: *health
      test: [CMD, temporal, operator, cluster, health]

networks:
  # Providers are not on it, so they cannot reach the journal.
  cluster: {internal: true}

volumes:
  postgres:
  coordinator:
  electricity:
  movers:
  mail:
  internet:
  tracker:
  people:
  contractors:
  finance:
  flights:
  hotels:
  transfers:
  events:
  process:
  practice:
  restaurants:
  cleaners:
  connectors:
