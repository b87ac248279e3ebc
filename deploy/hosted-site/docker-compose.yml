# A site with no PC, which scripts/host-site starts as a project of its own. It publishes no port: it is
# reached only through its tunnel, and reaches the control room as any other site does.

services:
  site:
    build: ../..
    image: watchclock-hosted-site
    restart: unless-stopped
    read_only: true
    tmpfs: [/tmp]
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    logging:
      driver: json-file
      options: { max-size: 10m, max-file: "3" }
    environment:
      WATCHCLOCK_HOST: 127.0.0.1
    volumes:
      - site:/site
      - data:/data
    healthcheck:
      test: ["CMD", "python", "-m", "watchclock.healthz", "8080"]
      interval: 1m
      timeout: 5s

volumes:
  site:
  data:
