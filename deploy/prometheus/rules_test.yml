# promtool test rules deploy/prometheus/rules_test.yml
rule_files: [rules.yml]
evaluation_interval: 1m

tests:
  - name: a silent box fires at once, and clears when it is heard
    interval: 1m
    input_series:
      - { series: 'watchclock_device_silent{device="box"}', values: 0 0 1 1 0 }
    alert_rule_test:
      - { eval_time: 1m, alertname: WatchclockBoxSilent }
      - eval_time: 2m
        alertname: WatchclockBoxSilent
        exp_alerts:
          - exp_labels: { severity: critical, device: box }
            exp_annotations: { summary: "Device box is silent, so its checkpoints cannot be seen." }
      - { eval_time: 4m, alertname: WatchclockBoxSilent }

  - name: so does a silent site
    interval: 1m
    input_series:
      - { series: 'watchclock_site_silent{site="maple"}', values: 0 1 0 }
    alert_rule_test:
      - eval_time: 1m
        alertname: WatchclockSiteSilent
        exp_alerts:
          - exp_labels: { severity: critical, site: maple }
            exp_annotations: { summary: "The site maple is silent, so none of its alerts can arrive." }
      - { eval_time: 2m, alertname: WatchclockSiteSilent }

  - name: a missed round fires, and one that cannot be told blames nobody
    interval: 1m
    input_series:
      - { series: 'watchclock_route_state{route="night", state="overdue"}', values: 0 1 0 0 }
      - { series: 'watchclock_route_state{route="night", state="cannot_tell"}', values: 0 0 0 1 }
    alert_rule_test:
      - eval_time: 1m
        alertname: WatchclockRoundNotDone
        exp_alerts:
          - exp_labels: { severity: warning, route: night, state: overdue }
            exp_annotations: { summary: A round of the route night was not done. }
      - { eval_time: 2m, alertname: WatchclockRoundNotDone }
      - { eval_time: 3m, alertname: WatchclockRoundNotDone }

  - name: the third round in a day that cannot be told fires
    interval: 1m
    input_series:
      - { series: 'watchclock_rounds_total{route="night", verdict="unverified"}', values: 0x19 1x19 2x19 3x19 }
    alert_rule_test:
      - { eval_time: 59m, alertname: WatchclockRoundsUnseen }
      - eval_time: 61m
        alertname: WatchclockRoundsUnseen
        exp_alerts:
          - exp_labels: { severity: warning, route: night, verdict: unverified }
            exp_annotations:
              summary: Three or more rounds of night in a day cannot be told, so check its devices.

  - name: judging stalls
    interval: 1m
    input_series:
      - { series: watchclock_judged_until_timestamp_seconds, values: 0 60 120 120 120 120 }
    alert_rule_test:
      - { eval_time: 3m, alertname: WatchclockJudgingStalled }
      - eval_time: 5m
        alertname: WatchclockJudgingStalled
        exp_alerts:
          - exp_labels: { severity: critical }
            exp_annotations: { summary: "Nothing has been judged for over a minute, so no alert can open." }

  - name: a restart does not fire, but a service that stays down does, web included
    interval: 1m
    input_series:
      - { series: 'watchclock_service_up{service="timer"}', values: 1 0 1 0 0 1 1 }
      - { series: 'up{job="watchclock"}', values: 1 1 1 1 1 0 0 }
    alert_rule_test:
      - { eval_time: 1m, alertname: WatchclockServiceDown }
      - eval_time: 4m
        alertname: WatchclockServiceDown
        exp_alerts:
          - exp_labels: { severity: critical, service: timer }
            exp_annotations: { summary: The timer service is not answering. }
      - eval_time: 6m
        alertname: WatchclockServiceDown
        exp_alerts:
          - exp_labels: { severity: critical, service: web, job: watchclock }
            exp_annotations: { summary: The web service is not answering. }

  - name: pushes keep failing
    interval: 1m
    input_series:
      - { series: 'watchclock_push_failing{target="supervisor"}', values: 0 1x6 }
    alert_rule_test:
      - { eval_time: 5m, alertname: WatchclockPushesFailing }
      - eval_time: 6m
        alertname: WatchclockPushesFailing
        exp_alerts:
          - exp_labels: { severity: warning, target: supervisor }
            exp_annotations: { summary: Pushes to supervisor have been failing for five minutes. }

  - name: a large disk is low only near its end
    interval: 1m
    input_series:
      - { series: watchclock_disk_size_bytes, values: 500e9x20 }
      - { series: watchclock_disk_free_bytes, values: 10e9x9 1e9x10 }
    alert_rule_test:
      - { eval_time: 9m, alertname: WatchclockDiskLow }
      - eval_time: 16m
        alertname: WatchclockDiskLow
        exp_alerts:
          - exp_labels: { severity: warning }
            exp_annotations: { summary: "The disk is filling up, and once it is full no event can be stored." }
