"""The words of a push: site, what, where and since when, to be read on a lock screen."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

from watchclock_shared.features import TRAITS
from watchclock_shared.messages.alerts import Alert, current_words, for_reader, origin_of, say_ending
from watchclock_shared.site.model import Site
from watchclock_shared.text.counts import say_tally
from watchclock_shared.text.language import Labels, later, say, say_as, say_counted, speaking, spoken
from watchclock_shared.text.names import isolated
from watchclock_shared.text.sentence import commas, headed, spaced, with_aside, with_stop
from watchclock_shared.text.times import say_time
from watchclock_shared.vocabulary import SEVERITIES, Severity

from .model import NEEDS_ATTENTION, PushItem, PushKind, is_own

Priority = Severity | Literal["low"]
NAMED = 5
"""A digest names this many alerts, and counts the rest."""

# What sort of news an item is: its kind, except that a first push may come when the alert is already over,
# and that nothing is known to be well with a subject that has only left the site file.
_News = Literal["new", "over", "reminder", "clear", "unwatched", "withdrawal"]
_HEADLINES: dict[_News, str] = {
    "over": later("Already over – {title}"),
    "reminder": later("Reminder – {title}"),
    "clear": later("All clear – {title}"),
    "unwatched": later("No longer watched – {title}"),
    "withdrawal": later("Withdrawn – {title}"),
}
_COUNTED: Labels[_News] = Labels(
    {
        "over": later("already over"),
        "reminder": later("still standing"),
        "clear": later("cleared"),
        "unwatched": later("no longer watched"),
        "withdrawal": later("withdrawn"),
    }
)


@dataclass(frozen=True, slots=True)
class Push:
    """One message to one target, ready to send."""

    title: str
    body: str
    priority: Priority
    picture: str | None = None
    about: tuple[PushItem, ...] = ()
    link: str | None = None
    acknowledges: bool = False  # whether following the link acknowledges the alert
    language: str = field(default_factory=spoken)  # for the few words that go around it as it is sent


def link_label(push: Push) -> str:
    with speaking(push.language):
        return say("Acknowledge") if push.acknowledges else say_as("button", "Open")


def word_push(items: Sequence[PushItem], site: Site, now: int) -> Push:
    """One push for all that is owed: the alert itself if it is alone, else a digest."""
    if len(items) == 1:
        return _lone_push(items[0], site, now)
    return _digest(items, site, now)


def from_site(site: Site, headline: str) -> str:
    return headed(isolated(site.settings.label), headline)


def and_the_rest(count: int) -> str:
    return say_counted("and {count} more", "and {count} more", count)


def _lone_push(item: PushItem, site: Site, now: int) -> Push:
    return Push(
        title=from_site(site, _headline(item, site, now)),
        body=_body(item.kind, item.alert, site, now),
        priority=_priority([item]),
        picture=item.alert.picture if item.kind == "first" else None,
        about=(item,),
    )


def _digest(items: Sequence[PushItem], site: Site, now: int) -> Push:
    ranked = sorted(items, key=_standing_and_gravest_first)
    counts = Counter(_news(item) for item in ranked)
    summary = commas(*(_counted(news, count) for news, count in counts.items()))
    lines = [_digest_line(item, site, now) for item in ranked[:NAMED]]
    if len(ranked) > NAMED:
        lines.append(and_the_rest(len(ranked) - NAMED))
    new = (item.alert.facts for item in ranked if item.alert.facts and _news(item) == "new")
    lines[:0] = filter(None, dict.fromkeys(facts.shared_cause() for facts in new))
    return Push(
        title=from_site(site, summary),
        body="\n".join(lines),
        priority=_priority(items),
        about=tuple(items),
    )


def _digest_line(item: PushItem, site: Site, now: int) -> str:
    line = with_aside(_headline(item, site, now), say_time(item.alert.since, site.zone, now))
    if TRAITS[origin_of(item.alert)[0]].someone_must_be_found and _news(item) in ("new", "reminder"):
        return spaced(with_stop(line), current_words(item.alert, site.zone, now).detail)
    return line


def _priority(items: Sequence[PushItem]) -> Priority:
    severities = [item.alert.severity for item in items if item.kind in NEEDS_ATTENTION]
    if not severities:
        return "low"
    return max(severities, key=SEVERITIES.index)


def _standing_and_gravest_first(item: PushItem) -> tuple[bool, int, int]:
    ended = _news(item) not in ("new", "reminder")
    rule, subject = origin_of(item.alert)
    return ended, -SEVERITIES.index(item.alert.severity), TRAITS[rule].rank(subject)


def _news(item: PushItem) -> _News:
    if item.kind == "clear" and item.alert.reason == "removed":
        return "unwatched"
    if item.kind != "first":
        return item.kind
    return "over" if item.alert.status == "resolved" else "new"


def _counted(news: _News, count: int) -> str:
    if news == "new":
        return say_counted("{count} new alert", "{count} new alerts", count)
    return say_tally(count, _COUNTED[news])


def _headline(item: PushItem, site: Site, now: int) -> str:
    title = for_reader(item.alert, site.zone, now).title
    return title if _news(item) == "new" else say(_HEADLINES[_news(item)], title=title)


def _why_withdrawn(alert: Alert) -> str:
    if own := alert.facts.why_withdrawn(bool(alert.withdrawn_by)) if alert.facts else None:
        return own
    return say("it was not overdue") if TRAITS[alert.rule].about_checkpoint else say("it was a false alarm")


def _body(kind: PushKind, alert: Alert, site: Site, now: int) -> str:
    def said(at: int) -> str:
        return say_time(at, site.zone, now)

    if kind == "withdrawal":
        why = _why_withdrawn(alert)
        return say(
            "The alert of {time} is taken back: as things now stand, {finding}.",
            time=said(alert.opened_at),
            finding=why,
        )
    words = current_words(alert, site.zone, now)
    lines = [] if kind == "clear" else [words.detail]
    if kind == "clear" and alert.facts and (which := alert.facts.reminder_of(site.zone, now)):
        lines.append(which)
    if alert.resolved_at and alert.reason:
        own = alert.facts.how_it_ended(alert.reason, said(alert.resolved_at)) if alert.facts else None
        usual = say(
            "From {start} until {end}: {ending}.",
            start=said(alert.since),
            end=said(alert.resolved_at),
            ending=say_ending(alert),
        )
        lines.append(own or usual)
    elif words.mentions is None or said(words.mentions) != said(alert.since):
        lines.append(with_stop(say("Since {time}", time=said(alert.since))))
    if alert.acked_by and alert.acked_at:
        lines.append(
            with_stop(
                with_aside(say("Acknowledged by {name}", name=isolated(alert.acked_by)), said(alert.acked_at))
            )
        )
    return "\n".join(lines)


def alert_to_acknowledge(items: Sequence[PushItem]) -> Alert | None:
    if len(items) != 1:
        # One tap on a digest would acknowledge alerts that its reader has not seen.
        return None
    alert = items[0].alert
    if alert.status == "resolved" or is_own(alert):
        return None
    # A guard's acknowledgement leaves a patrol alert escalating, so a supervisor still needs the link.
    if alert.acked_at and not alert.escalates:
        return None
    return alert
