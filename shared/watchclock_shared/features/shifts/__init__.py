"""Signing on and off, and the hours in which someone must be on duty."""

from watchclock_shared.feature import Feature, Traits

from .alerts import HandoverCounts, Unstaffed

FEATURE = Feature(
    particulars=[HandoverCounts],
    rules={"unstaffed": Traits(label="Too few on duty", in_clients_log=True)},
    facts=[Unstaffed],
    deeds={
        "signed_on": "signed on",
        "accepted_handover": "accepted the handover",
        "stayed_on": "said that they were staying on duty",
        "signed_off": "signed off",
        "forgot_to_sign_off": "did not sign off, and was signed off automatically",
        "signed_off_other": "signed someone off",
        "removed_on_duty": "was removed, and so was signed off",
        "left_note": "left a note for the next guard",
    },
)
