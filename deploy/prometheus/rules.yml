groups:
  - name: watchclock
    rules:
      - alert: WatchclockBoxSilent
        # No `for`: Watchclock has already waited for the device's silent_after.
        expr: watchclock_device_silent == 1
        labels:
          severity: critical
        annotations:
          summary: Device {{ $labels.device }} is silent, so its checkpoints cannot be seen.

      - alert: WatchclockSiteSilent
        # In a control room. It has already waited for the site's silent_after.
        expr: watchclock_site_silent == 1
        labels:
          severity: critical
        annotations:
          summary: The site {{ $labels.site }} is silent, so none of its alerts can arrive.

      - alert: WatchclockRoundNotDone
        # The state, and not the counter, since a round is counted only when it closes.
        expr: watchclock_route_state{state="overdue"} == 1
        labels:
          severity: warning
        annotations:
          summary: A round of the route {{ $labels.route }} was not done.

      - alert: WatchclockRoundsUnseen
        # Such rounds may open no alert of their own, and they earn no credit in the report.
        expr: round(increase(watchclock_rounds_total{verdict="unverified"}[1d])) >= 3
        labels:
          severity: warning
        annotations:
          summary: Three or more rounds of {{ $labels.route }} in a day cannot be told, so check its devices.

      - alert: WatchclockJudgingStalled
        expr: time() - watchclock_judged_until_timestamp_seconds > 60
        for: 1m
        labels:
          severity: critical
        annotations:
          summary: Nothing has been judged for over a minute, so no alert can open.

      - alert: WatchclockServiceDown
        expr: watchclock_service_up == 0 or label_replace(up{job="watchclock"} == 0, "service", "web", "", "")
        for: 1m
        labels:
          severity: critical
        annotations:
          summary: The {{ $labels.service }} service is not answering.

      - alert: WatchclockPushesFailing
        expr: watchclock_push_failing == 1
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: Pushes to {{ $labels.target }} have been failing for five minutes.

      - alert: WatchclockDiskLow
        # Twice the room at which Watchclock opens its own alert.
        expr: watchclock_disk_free_bytes < clamp_max(watchclock_disk_size_bytes / 5, 2 * 2^30)
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: The disk is filling up, and once it is full no event can be stored.
