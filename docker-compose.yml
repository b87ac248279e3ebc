# `docker compose up` needs no edits. To move a port, set it in a .env file beside this one:
# WATCHCLOCK_WEB_PORT, WATCHCLOCK_INGEST_PORT, WATCHCLOCK_MQTT_PORT, WATCHCLOCK_PROMETHEUS_PORT,
# WATCHCLOCK_TUNNEL_PORT.
# WATCHCLOCK_PLAIN_ON, which deploy/tunnels.env sets, keeps the first three to one address.
#
# Each folder mounted from the checkout has the option z, without which SELinux keeps containers out of it.

x-common: &common
  restart: unless-stopped
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  logging: &logging
    driver: json-file
    options: { max-size: 10m, max-file: "3" }
  depends_on:
    init: { condition: service_completed_successfully }

x-service: &service
  <<: *common
  build: .
  volumes:
    - ./site:/site:ro,z
    - data:/data
    - secrets:/secrets:ro

x-settings: &settings
  WATCHCLOCK_WEB_PORT: ${WATCHCLOCK_WEB_PORT:-8080}
  WATCHCLOCK_INGEST_PORT: ${WATCHCLOCK_INGEST_PORT:-8081}

x-check: &check
  interval: 15s
  timeout: 5s
  start_period: 30s

# A service with no port touches this file whenever a message has been to the broker and back.
x-round-trip: &round-trip
  <<: *check
  test: ["CMD-SHELL", "find /tmp/healthy -newermt '-45 seconds' | grep -q ."]

services:
  # Runs once for each `up`, and is the only one that runs as root: it makes secrets, and lets each
  # container read its files, whatever umask the checkout was made with.
  init:
    build: .
    user: root
    command: watchclock prepare-compose /secrets /deploy /caddy
    network_mode: none
    logging: *logging
    environment:
      <<: *settings
      WATCHCLOCK_BROKER_LOGINS: /logins
      WATCHCLOCK_DOMAIN: ${WATCHCLOCK_DOMAIN:-}
      TZ: ${TZ:-}
    volumes:
      - ./site:/site:z
      - ./deploy:/deploy:z
      - data:/data
      - tunnels:/data/tunnels
      - secrets:/secrets
      - logins:/logins
      - caddy:/caddy

  mosquitto:
    <<: *common
    image: eclipse-mosquitto:2.0.22
    user: "1883:1883"
    command: sh /mosquitto/config/start.sh
    ports: ["${WATCHCLOCK_PLAIN_ON:-}${WATCHCLOCK_MQTT_PORT:-1883}:1883"]
    volumes:
      - ./deploy/mosquitto:/mosquitto/config:ro,z
      - logins:/logins:ro
    healthcheck:
      <<: *check
      # Being turned away for having no login shows that it is up.
      test: ["CMD-SHELL", "mosquitto_pub -t health -n 2>&1 | grep -qi 'not authori'"]

  ingest:
    <<: *service
    command: watchclock run ingest
    ports: ["${WATCHCLOCK_PLAIN_ON:-}${WATCHCLOCK_INGEST_PORT:-8081}:${WATCHCLOCK_INGEST_PORT:-8081}"]
    environment:
      <<: *settings
      WATCHCLOCK_BROKER: mqtt://service.ingest@mosquitto:1883
      WATCHCLOCK_BROKER_PASSWORD_FILE: /secrets/ingest
    healthcheck:
      <<: *check
      test: ["CMD", "python", "-m", "watchclock.healthz", "${WATCHCLOCK_INGEST_PORT:-8081}"]

  timer:
    <<: *service
    command: watchclock run timer
    environment:
      WATCHCLOCK_BROKER: mqtt://service.timer@mosquitto:1883
      WATCHCLOCK_BROKER_PASSWORD_FILE: /secrets/timer
      WATCHCLOCK_HEALTH_FILE: /tmp/healthy
    healthcheck: *round-trip

  notifier:
    <<: *service
    command: watchclock run notifier
    environment:
      WATCHCLOCK_BROKER: mqtt://service.notifier@mosquitto:1883
      WATCHCLOCK_BROKER_PASSWORD_FILE: /secrets/notifier
      WATCHCLOCK_HEALTH_FILE: /tmp/healthy
    healthcheck: *round-trip

  web:
    <<: *service
    command: watchclock run web
    ports: ["${WATCHCLOCK_PLAIN_ON:-}${WATCHCLOCK_WEB_PORT:-8080}:${WATCHCLOCK_WEB_PORT:-8080}"]
    environment:
      <<: *settings
      WATCHCLOCK_BROKER: mqtt://service.web@mosquitto:1883
      WATCHCLOCK_BROKER_PASSWORD_FILE: /secrets/web
      WATCHCLOCK_BROKER_LOGINS: /logins
    volumes:
      - ./site:/site:z # the only service that may write it, for changes made in the browser
      - data:/data
      - tunnels:/data/tunnels
      - secrets:/secrets:ro
      - logins:/logins
    healthcheck:
      <<: *check
      test: ["CMD", "python", "-m", "watchclock.healthz", "${WATCHCLOCK_WEB_PORT:-8080}"]

  # At a control room: add deploy/tunnels.env and WATCHCLOCK_DOMAIN=sites.example.com to .env.
  gateway:
    <<: *service
    profiles: [tunnels]
    command: watchclock run gateway
    ports: ["${WATCHCLOCK_TUNNEL_PORT:-8022}:${WATCHCLOCK_TUNNEL_PORT:-8022}"]
    environment:
      WATCHCLOCK_TUNNEL_PORT: ${WATCHCLOCK_TUNNEL_PORT:-8022}
    volumes:
      - data:/data
      - tunnels:/data/tunnels

  caddy:
    <<: *common
    profiles: [tunnels]
    image: caddy:2.11.4-alpine
    user: "10001:10001" # the sockets' owner. It is given nothing else of the data.
    group_add: ["1883"] # to read deploy/caddy
    cap_add: [NET_BIND_SERVICE]
    working_dir: /etc/caddy
    command: caddy run --config Caddyfile
    ports: ["80:80", "443:443"]
    environment:
      WATCHCLOCK_INGEST: ingest:${WATCHCLOCK_INGEST_PORT:-8081}
      XDG_DATA_HOME: /caddy
      XDG_CONFIG_HOME: /tmp
    volumes:
      - ./deploy/caddy:/etc/caddy:ro,z
      - tunnels:/tunnels
      - caddy:/caddy

  # docker compose --profile prometheus up
  prometheus:
    <<: *common
    profiles: [prometheus]
    image: prom/prometheus:v3.5.0
    # The scrape config names port 8080, wherever the web port has been moved to.
    entrypoint: ["sh", "-c"]
    command:
      - sed 's/web:8080/web:${WATCHCLOCK_WEB_PORT:-8080}/' /etc/prometheus/prometheus.yml > /tmp/prometheus.yml
        && cp /etc/prometheus/rules.yml /tmp/
        && exec prometheus --config.file=/tmp/prometheus.yml --storage.tsdb.path=/prometheus
    group_add: ["1883"] # to read its token and deploy/prometheus
    ports: ["127.0.0.1:${WATCHCLOCK_PROMETHEUS_PORT:-9090}:9090"] # it has no login of its own
    volumes:
      - ./deploy/prometheus:/etc/prometheus:ro,z
      - logins:/logins:ro
      - prometheus:/prometheus

volumes:
  data:
  secrets:
  logins:
  tunnels:
  caddy:
  prometheus:
