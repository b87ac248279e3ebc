"""Places and jobs that must be heard from, and the lapses in which they were not."""

from watchclock_shared.feature import Feature, Traits
from watchclock_shared.text.language import later, later_as

from .alerts import CheckpointOverdue, JobFailed
from .records import Ping
from .site import Checkpoint, checkpoint_mistakes

FEATURE = Feature(
    rules={
        "patrol": Traits(
            label=later_as("sort of alert", "Patrol"),
            subject="checkpoint",
            opens_when="Its countdown passes the threshold.",
            ends_as="`visited`, `off_duty`, `withdrawn`",
            in_clients_log=True,
            severity_varies=True,
            about_checkpoint=True,
            takes_late_evidence=True,
        ),
        "post": Traits(
            label=later_as("place where a guard stands", "Post"),
            subject="checkpoint",
            opens_when="Its countdown passes the threshold.",
            ends_as="`visited`, `off_duty`, `withdrawn`",
            in_clients_log=True,
            severity_varies=True,
            about_checkpoint=True,
            takes_late_evidence=True,
        ),
        "job": Traits(
            label=later("Job"),
            subject="checkpoint",
            opens_when="Its countdown passes the threshold, or at once on a failure.",
            ends_as="`visited`, `off_duty`",
            severity_varies=True,
            about_checkpoint=True,
            guard_stops_escalation=True,
        ),
    },
    facts=[CheckpointOverdue, JobFailed],
    records=[Ping],
    deeds={
        "muted": later("muted it for {duration}"),
        "unmuted": later("ended the mute"),
        "took_break": later("took a break for {duration}"),
        "ended_break": later("ended the break"),
        "excused": later("excused a lapse"),
        "took_back_excuse": later("took back the excuse for a lapse"),
    },
    checks={Checkpoint: checkpoint_mistakes},
)
