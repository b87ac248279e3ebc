"""Places and jobs that must be heard from, and the lapses in which they were not."""

from watchclock_shared.feature import Feature, Traits

from .alerts import CheckpointOverdue, JobFailed
from .records import Ping
from .site import Checkpoint, checkpoint_mistakes

FEATURE = Feature(
    rules={
        "patrol": Traits(
            label="Patrol",
            in_clients_log=True,
            severity_varies=True,
            about_checkpoint=True,
            takes_late_evidence=True,
        ),
        "post": Traits(
            label="Post",
            in_clients_log=True,
            severity_varies=True,
            about_checkpoint=True,
            takes_late_evidence=True,
        ),
        "job": Traits(label="Job", severity_varies=True, about_checkpoint=True, guard_stops_escalation=True),
    },
    facts=[CheckpointOverdue, JobFailed],
    records=[Ping],
    deeds={
        "muted": "muted it for {duration}",
        "unmuted": "ended the mute",
        "took_break": "took a break for {duration}",
        "ended_break": "ended the break",
        "excused": "excused a lapse",
        "took_back_excuse": "took back the excuse for a lapse",
    },
    checks={Checkpoint: checkpoint_mistakes},
)
