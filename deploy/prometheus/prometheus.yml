global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files:
  - rules.yml

scrape_configs:
  - job_name: watchclock
    # Under Compose this file holds the token of the site file's key "prometheus". Elsewhere, write
    # `credentials: <a viewer key's token>` instead.
    authorization:
      credentials_file: /logins/prometheus.token
    static_configs:
      - targets: ["web:8080"]
