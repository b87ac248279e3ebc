"""Watchclock's own health: time switched off, a stopped service, a full disk and backups."""

from watchclock_shared.feature import Feature, Traits

from .alerts import BackupOverdue, DiskLow, IngestDown, SystemWasOff, TimerDown

FEATURE = Feature(
    rules={
        "system_off": Traits(
            label="System off", in_clients_log=True, guard_stops_escalation=True, ends_when_acknowledged=True
        ),
        "ingest_down": Traits(
            label="Not listening", in_clients_log=True, severity="critical", guard_stops_escalation=True
        ),
        "timer_down": Traits(label="Not judging", severity="critical", in_ledger=False),
        "disk_low": Traits(label="Disk low", guard_stops_escalation=True),
        "backup_overdue": Traits(label="No backup", guard_stops_escalation=True),
    },
    facts=[SystemWasOff, IngestDown, TimerDown, DiskLow, BackupOverdue],
)
