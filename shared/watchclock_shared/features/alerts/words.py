"""What is said of a person's deed, of a push, and of an alert that was withdrawn."""

from collections.abc import Mapping
from datetime import tzinfo

from watchclock_shared.features import DEEDS, TRAITS, Deed
from watchclock_shared.features.checkpoints.words import VISIT_WORDS, say_it_was_sent
from watchclock_shared.messages.alerts import Alert, ReceiptOutcome
from watchclock_shared.messages.evidence import Visit
from watchclock_shared.text.language import later, say
from watchclock_shared.text.names import isolated
from watchclock_shared.text.sentence import spaced
from watchclock_shared.text.times import say_duration, say_stamp, say_time

_RECEIPTS: dict[ReceiptOutcome, str] = {
    "told": later("Told {target}"),
    "reminded": later("Reminded {target}"),
    "told_clear": later("Sent the all-clear to {target}"),
    "told_withdrawn": later("Sent the withdrawal to {target}"),
    "failed": later("A push to {target} failed, and was retried"),
    "gave_up": later("Gave up on {target} after a day"),
}


def say_deed(deed: Deed, duration: int | None) -> str:
    """What follows a person's name in History."""
    return say(DEEDS[deed], duration=say_duration(duration or 0))


def say_receipt(outcome: ReceiptOutcome, target_name: str) -> str:
    return say(_RECEIPTS[outcome], target=target_name)


def say_withdrawal(alert: Alert, zone: tzinfo, names: Mapping[str, str]) -> str:
    """Says when and why an alert was withdrawn. `names` has the names of covering checkpoints, by id."""
    why = say_why_withdrawn(alert, zone, names)
    if alert.withdrawn_at is None:
        return spaced(say("Withdrawn by later evidence."), why)
    return spaced(say("Withdrawn on {time}.", time=say_stamp(alert.withdrawn_at, zone, seconds=True)), why)


def say_why_withdrawn(alert: Alert, zone: tzinfo, names: Mapping[str, str]) -> str:
    """Says only why, for a line that shows `withdrawn_at` by itself."""
    if alert.withdrawn_at is None:
        # An earlier release withdrew it. `resolved_at` is no guide, since it may be days too early.
        return say("When that came, and what it was, was not recorded.")
    if alert.withdrawn_by:
        shown = (alert.facts.why_withdrawn(by_a_visit=True) if alert.facts else None) or say(
            "it was not overdue"
        )
        return _visit(alert.withdrawn_by, zone, names, shown)
    if TRAITS[alert.rule].is_a_copy:
        return say("Its site took it back.")
    if TRAITS[alert.rule].about_checkpoint:
        return say(
            "It was not overdue after a change to the site file, such as a longer threshold, "
            "or to this computer's clock."
        )
    return say("This computer's clock had been wrong, and was put right.")


def _visit(visit: Visit, zone: tzinfo, names: Mapping[str, str], shown: str) -> str:
    began = say_stamp(visit.at, zone, seconds=True)
    place = names.get(visit.via, visit.via) if visit.via and visit.how != "action" else None
    name = isolated(visit.by) if visit.by else None
    if visit.until and visit.until > visit.at:
        stay = {
            "name": name or say("Someone"),
            "start": began,
            "end": say_time(visit.until, zone, visit.at, seconds=True),
            "finding": shown,
        }
        if place:
            return say("{name} was at {place} from {start} until {end}, so {finding}.", place=place, **stay)
        return say("{name} was there from {start} until {end}, so {finding}.", **stay)
    which = {
        "visit": spaced(
            say("The {visit} of {time}", visit=VISIT_WORDS[visit.how], time=began),
            place and say("at {place}", place=place),
            name and say("by {name}", name=name),
        ),
        "finding": shown,
    }
    if visit.received_at > visit.at:
        arrived = say_stamp(visit.received_at, zone, seconds=True)
        said = say("{visit}, which arrived on {time}, showed that {finding}.", time=arrived, **which)
    elif visit.device_time not in (None, visit.at):
        said = say("{visit}, which its device had dated wrongly, showed that {finding}.", **which)
    else:
        said = say("{visit} showed that {finding}.", **which)
    return spaced(said, visit.sent_by and say_it_was_sent(visit.sent_by))
