"""What is said of a person's deed, of a push, and of an alert that was withdrawn."""

from collections.abc import Mapping
from datetime import tzinfo

from watchclock_shared.features import DEEDS, TRAITS, Deed
from watchclock_shared.features.checkpoints.words import VISIT_WORDS, say_sender
from watchclock_shared.messages.alerts import Alert, ReceiptOutcome
from watchclock_shared.messages.evidence import Visit
from watchclock_shared.text.times import say_duration, say_stamp, say_time

_RECEIPTS: dict[ReceiptOutcome, str] = {
    "told": "Told {target}",
    "reminded": "Reminded {target}",
    "told_clear": "Sent the all-clear to {target}",
    "told_withdrawn": "Sent the withdrawal to {target}",
    "failed": "A push to {target} failed, and was retried",
    "gave_up": "Gave up on {target} after a day",
}


def say_deed(deed: Deed, duration: int | None) -> str:
    """What follows a person's name in History."""
    return DEEDS[deed].format(duration=say_duration(duration or 0))


def say_receipt(outcome: ReceiptOutcome, target_name: str) -> str:
    return _RECEIPTS[outcome].format(target=target_name)


def say_withdrawal(alert: Alert, zone: tzinfo, names: Mapping[str, str]) -> str:
    """Says when and why an alert was withdrawn. `names` has the names of covering checkpoints, by id."""
    why = say_why_withdrawn(alert, zone, names)
    if alert.withdrawn_at is None:
        return f"Withdrawn by later evidence. {why}"
    return f"Withdrawn on {say_stamp(alert.withdrawn_at, zone, seconds=True)}. {why}"


def say_why_withdrawn(alert: Alert, zone: tzinfo, names: Mapping[str, str]) -> str:
    """Says only why, for a line that shows `withdrawn_at` by itself."""
    if alert.withdrawn_at is None:
        # An earlier release withdrew it. `resolved_at` is no guide, since it may be days too early.
        return "When that came, and what it was, was not recorded."
    if alert.withdrawn_by:
        shown = (alert.facts.why_withdrawn(by_a_visit=True) if alert.facts else None) or "it was not overdue"
        return _visit(alert.withdrawn_by, zone, names, shown)
    if TRAITS[alert.rule].is_a_copy:
        return "Its site took it back."
    if TRAITS[alert.rule].about_checkpoint:
        return (
            "It was not overdue after a change to the site file, such as a longer threshold, "
            "or to this computer's clock."
        )
    return "This computer's clock had been wrong, and was put right."


def _visit(visit: Visit, zone: tzinfo, names: Mapping[str, str], shown: str) -> str:
    began = say_stamp(visit.at, zone, seconds=True)
    elsewhere = f"at {names.get(visit.via, visit.via)}" if visit.via and visit.how != "action" else None
    if visit.until and visit.until > visit.at:
        left = say_time(visit.until, zone, visit.at, seconds=True)
        return f"{visit.by or 'Someone'} was {elsewhere or 'there'} from {began} until {left}, so {shown}."
    check_in = f"The {VISIT_WORDS[visit.how]} of {began}"
    if elsewhere:
        check_in += f" {elsewhere}"
    if visit.by:
        check_in += f" by {visit.by}"
    if visit.received_at > visit.at:
        check_in += f", which arrived on {say_stamp(visit.received_at, zone, seconds=True)},"
    elif visit.device_time not in (None, visit.at):
        check_in += ", which its device had dated wrongly,"
    sender = f" It was {say_sender(visit.sent_by)}." if visit.sent_by else ""
    return f"{check_in} showed that {shown}.{sender}"
