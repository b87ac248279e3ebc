"""Watchclock's own health: time switched off, a stopped service, a full disk and backups."""

from watchclock_shared.feature import Feature, Traits
from watchclock_shared.text.language import later

from .alerts import BackupOverdue, DiskLow, IngestDown, SystemWasOff, TimerDown

FEATURE = Feature(
    rules={
        "system_off": Traits(
            label=later("System off"),
            in_clients_log=True,
            guard_stops_escalation=True,
            ends_when_acknowledged=True,
        ),
        "ingest_down": Traits(
            label=later("Not listening"),
            in_clients_log=True,
            severity="critical",
            guard_stops_escalation=True,
        ),
        "timer_down": Traits(label=later("Not judging"), severity="critical", in_ledger=False),
        "disk_low": Traits(label=later("Disk low"), guard_stops_escalation=True),
        "backup_overdue": Traits(label=later("No backup"), guard_stops_escalation=True),
    },
    facts=[SystemWasOff, IngestDown, TimerDown, DiskLow, BackupOverdue],
)
