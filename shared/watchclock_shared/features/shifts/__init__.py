"""Signing on and off, and the hours in which someone must be on duty."""

from watchclock_shared.feature import Feature, Traits
from watchclock_shared.text.language import later

from .alerts import HandoverCounts, Unstaffed

FEATURE = Feature(
    particulars=[HandoverCounts],
    rules={
        "unstaffed": Traits(
            label=later("Too few on duty"),
            subject="site",
            opens_when="Too few have been signed on for 15 minutes of the staffed hours.",
            ends_as="`signed_on`, `off_duty`, `superseded`",
            in_clients_log=True,
        )
    },
    facts=[Unstaffed],
    deeds={
        "signed_on": later("signed on"),
        "accepted_handover": later("accepted the handover"),
        "stayed_on": later("said that they were staying on duty"),
        "signed_off": later("signed off"),
        "forgot_to_sign_off": later("did not sign off, and was signed off automatically"),
        "signed_off_other": later("signed someone off"),
        "removed_on_duty": later("was removed, and so was signed off"),
        "left_note": later("left a note for the next guard"),
    },
)
