groups:
  - name: breachclock
    rules:
      - alert: BreachclockDown
        expr: absent(up{job="breachclock"} == 1)
        for: 2m
        annotations:
          summary: No web process gives metrics, so nothing below can fire.
      - alert: BreachclockSweepLate
        expr: max(breachclock_sweep_delay_seconds) > 180
        annotations:
          summary: Deadlines are not being turned into reminders.
      - alert: BreachclockRemindersStuck
        expr: max by (to) (breachclock_outbox_age_seconds{to!="outsider"}) > 600
        annotations:
          summary: A reminder has waited for more than 10 minutes.
      - alert: BreachclockSourceFailing
        expr: max by (kind) (breachclock_sources_failing) > 0
        for: 30m
        annotations:
          summary: Notices may be going unseen.
      - alert: BreachclockHeld
        expr: max(breachclock_held) == 1
        for: 1h
        annotations:
          summary: A restored copy sends and polls nothing until it is resumed.
