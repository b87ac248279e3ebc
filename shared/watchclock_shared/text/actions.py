"""What History says that a person did, and what it says of a push."""

from ..messages.commands import Deed, ReceiptOutcome
from .times import say_duration

_DEEDS: dict[Deed, str] = {
    "acknowledged": "acknowledged",
    "noted": "added a note",
    "asked_for_reminders": "asked for a reminder every {duration}",
    "stopped_reminders": "stopped the reminders",
    "muted": "muted it for {duration}",
    "unmuted": "ended the mute",
    "took_break": "took a break for {duration}",
    "ended_break": "ended the break",
    "excused": "excused a lapse",
    "took_back_excuse": "took back the excuse for a lapse",
    "excused_round": "excused a round",
    "took_back_round_excuse": "took back the excuse for a round",
    "redated": "said that the clock is right now, and had been out by {duration}",
    "kept_times": "said that time had really passed when the clock jumped",
    "sent_unread_photo": "sent a photograph as a scan",
    "signed_on": "signed on",
    "accepted_handover": "accepted the handover",
    "signed_off": "signed off",
    "forgot_to_sign_off": "did not sign off, and was signed off automatically",
    "signed_off_other": "signed someone off",
    "removed_on_duty": "was removed, and so was signed off",
    "left_note": "left a note for the next guard",
    "released_entry": "released an entry to the client",
    "withheld_entry": "took back the release of an entry",
    "closed_entry": "closed an incident",
    "gave_reason": "gave a reason",
    "withheld_reason": "kept a reason from the client's report",
    "restored_reason": "put a reason back in the client's report",
    "changed_site": "changed the site file",
}
_RECEIPTS: dict[ReceiptOutcome, str] = {
    "told": "Told {target}",
    "reminded": "Reminded {target}",
    "told_clear": "Sent the all-clear to {target}",
    "told_withdrawn": "Sent the withdrawal to {target}",
    "failed": "A push to {target} failed, and was retried",
    "gave_up": "Gave up on {target} after a day",
}


def say_deed(deed: Deed, duration: int | None) -> str:
    """It follows the person's name."""
    return _DEEDS[deed].format(duration=say_duration(duration or 0))


def say_receipt(outcome: ReceiptOutcome, target_name: str) -> str:
    return _RECEIPTS[outcome].format(target=target_name)
