"""A lone worker's check calls. Each is a checkpoint whose clock never pauses."""

from watchclock_shared.feature import Feature, Traits
from watchclock_shared.text.language import later

FEATURE = Feature(
    rules={
        "welfare": Traits(
            label=later("Welfare check"),
            subject="checkpoint",
            opens_when="A welfare check falls due, whether or not we could see.",
            ends_as="`visited`, `reached`, `withdrawn`, `off_duty`, `superseded`",
            in_clients_log=True,
            dangers=("",),
            someone_must_be_found=True,
            severity="critical",
            severity_varies=True,
            about_checkpoint=True,
            takes_late_evidence=True,
        )
    },
    deeds={"reached_guard": later("reached the guard who had missed a welfare check")},
)
