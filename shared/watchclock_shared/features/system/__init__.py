"""Watchclock's own health: time switched off, a stopped service, a full disk and backups."""

from watchclock_shared.feature import Feature, Traits
from watchclock_shared.text.language import later

from .alerts import BackupOverdue, DiskLow, IngestDown, SystemWasOff, TimerDown

FEATURE = Feature(
    rules={
        "system_off": Traits(
            label=later("System off"),
            subject="site",
            opens_when="Watchclock is back from over 2 minutes off.",
            ends_as="`handled` once acknowledged, or `superseded`",
            in_clients_log=True,
            guard_stops_escalation=True,
            ends_when_acknowledged=True,
        ),
        "ingest_down": Traits(
            label=later("Not listening"),
            subject="site",
            opens_when="Ingest has stored nothing for 2 minutes.",
            ends_as="`heard`",
            in_clients_log=True,
            severity="critical",
            guard_stops_escalation=True,
        ),
        "timer_down": Traits(
            label=later("Not judging"),
            subject="site",
            opens_when="For 2 minutes the timer has been out of reach, or unable to write. It is only a "
            "push, from the notifier.",
            ends_as="It never stands.",
            severity="critical",
            in_ledger=False,
        ),
        "disk_low": Traits(
            label=later("Disk low"),
            subject="site",
            opens_when="Less than a tenth of the disk, and less than 1 GiB, is free.",
            ends_as="`corrected`",
            guard_stops_escalation=True,
        ),
        "backup_overdue": Traits(
            label=later("No backup"),
            subject="site",
            opens_when="No nightly backup has been made for two days.",
            ends_as="`corrected`",
            guard_stops_escalation=True,
        ),
    },
    facts=[SystemWasOff, IngestDown, TimerDown, DiskLow, BackupOverdue],
)
