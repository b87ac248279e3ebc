"""What a control room's alerts know and say. Each starts with its site's name, as the control room has it."""

from dataclasses import dataclass
from datetime import tzinfo
from typing import Any, Literal

from watchclock_shared.messages.facts import Facts, Words
from watchclock_shared.messages.wire import Instant, adapter
from watchclock_shared.text.language import say, say_counted
from watchclock_shared.text.sentence import headed, spaced, with_stop
from watchclock_shared.text.times import say_time
from watchclock_shared.vocabulary import Reason

LONGEST_TITLE = 300


def read_facts(stored: dict[str, Any] | None) -> Facts | None:
    """A site's facts, or None if they are of a sort that this release does not know, or hold others."""
    try:
        facts: Facts = adapter(Facts.any_sort).validate_python(stored)
    except ValueError:
        return None
    return None if facts.stands_for() else facts


@dataclass(frozen=True, slots=True, kw_only=True)
class _AboutASite(Facts):
    site: str
    site_name: str

    def watched_site(self) -> str:
        return self.site


@dataclass(frozen=True, slots=True, kw_only=True)
class RemoteAlert(_AboutASite):
    """A site's alert. `original` is its facts, in our time. Without those, `title` and `detail` are shown.

    `as_of` is set while the site is silent, and `lost_at` once the site has no record of it any more.
    """

    alert: str  # its id at the site
    original_rule: str
    original_subject: str
    original: dict[str, Any] | None = None
    title: str
    detail: str
    unconfirmed: bool = False
    rises: int = 0
    as_of: Instant | None = None
    lost_at: Instant | None = None
    type: Literal["remote"] = "remote"

    def words(self, zone: tzinfo, now: int) -> Words:
        own = self._own_words(zone, min(self.as_of or now, self.lost_at or now))
        detail = " ".join(own.detail.split())  # a line of its own could pass for another site's
        if self.lost_at:
            detail = spaced(
                detail, say("The site no longer has this alert, as after a restore, so check on it.")
            )
        elif self.as_of:
            time = say_time(self.as_of, zone, now)
            detail = spaced(detail, say("This is as of {time}, when the site went silent.", time=time))
        title = " ".join(own.title.split())[:LONGEST_TITLE]
        mentions = own.mentions if 0 < (own.mentions or 0) <= now else None
        return Words(headed(self.site_name, title), detail, mentions)

    def _own_words(self, zone: tzinfo, now: int) -> Words:
        try:
            if original := read_facts(self.original):
                return original.with_names_isolated().words(zone, now)
        except Exception:
            pass  # another program made these facts, and they need not make sense together
        return Words(self.title, self.detail)

    def is_unconfirmed(self) -> bool:
        return self.unconfirmed

    def why_withdrawn(self, by_a_visit: bool) -> str:
        return say("the site has found that it was wrong")

    def ending(self, reason: Reason) -> str | None:
        return say("no longer sent to this control room") if reason == "removed" else None

    def stands_for(self) -> tuple[str, str]:
        return (self.original_rule, self.original_subject)

    def identity(self) -> str:
        return f"{self.site}/{self.alert}"


@dataclass(frozen=True, slots=True, kw_only=True)
class SiteSilent(_AboutASite):
    """A site is unheard, or answers but `has_stopped_judging`. `at_once` sites went silent together."""

    last_heard_at: Instant | None = None  # while it was judging
    has_stopped_judging: bool = False
    token_changed: bool = False
    at_once: int = 1
    type: Literal["site_silent"] = "site_silent"

    def words(self, zone: tzinfo, now: int) -> Words:
        site = self.site_name
        time = say_time(self.last_heard_at, zone, now) if self.last_heard_at else None
        if self.has_stopped_judging:
            detail = say("Its computer answers, but has judged nothing, so it raises no alerts.")
            if time:
                detail = say(
                    "Its computer answers, but has judged nothing since {time}, so it raises no alerts.",
                    time=time,
                )
            return Words(say("{site} has stopped judging", site=site), detail, self.last_heard_at)
        if not time:
            return Words(
                say("{site} has never reported", site=site), say("Paste its address into its Setup page.")
            )
        advice = self.shared_cause() or say("Its computer, its power or its link may be down.")
        if self.token_changed:
            advice = say("Its token was replaced here, so paste its new address into its Setup page.")
        detail = spaced(with_stop(say("Nothing heard since {time}", time=time)), advice)
        return Words(say("{name} is silent", name=site), detail, self.last_heard_at)

    def shared_cause(self) -> str | None:
        if self.at_once == 1:
            return None
        return say_counted(
            "{count} site went silent at once, so this control room's own link may be the cause.",
            "{count} sites went silent at once, so this control room's own link may be the cause.",
            self.at_once,
        )


@dataclass(frozen=True, slots=True, kw_only=True)
class SiteDoubled(_AboutASite):
    """Two computers report with one site's token."""

    type: Literal["site_doubled"] = "site_doubled"

    def words(self, zone: tzinfo, now: int) -> Words:
        return Words(
            say("Two computers report as {site}", site=self.site_name),
            say(
                "The alerts of both are shown, but either could die unnoticed. "
                "Switch one off, or replace the token and give it to the right one."
            ),
        )


@dataclass(frozen=True, slots=True, kw_only=True)
class ChainBroken(_AboutASite):
    """A site's seals no longer include the latest that the control room holds."""

    seal: int
    sealed_until: Instant
    was_restored: bool
    type: Literal["chain_broken"] = "chain_broken"

    def words(self, zone: tzinfo, now: int) -> Words:
        cause = say("It says that a backup was restored.") if self.was_restored else say("It gives no cause.")
        detail = say(
            "Its chain no longer holds seal {number}, which was of its record up to {time}.",
            number=str(self.seal),
            time=say_time(self.sealed_until, zone, now),
        )
        return Words(say("{site}: its sealed record has changed", site=self.site_name), spaced(detail, cause))
