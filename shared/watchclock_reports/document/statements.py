"""The lists on page one. Each has a sentence for each thing, and says how many more do not fit."""

from collections import Counter
from dataclasses import dataclass, field

from watchclock_shared.features.rounds.messages import GRAVEST_FIRST, RoundVerdict
from watchclock_shared.features.rounds.words import ROUND_WORDS
from watchclock_shared.text.counts import say_tally
from watchclock_shared.text.language import say
from watchclock_shared.text.sentence import commas, headed, with_stop

from .parts import Link

LONGEST_QUOTE = 160


@dataclass(frozen=True, slots=True, kw_only=True)
class Statement:
    """One line of a list: what it is about and when, and then what happened."""

    subject: str
    said: str
    verdict: RoundVerdict | None = None
    link: Link | None = None
    stands_for: int = 1  # more, for the rounds of one long outage

    @property
    def text(self) -> str:
        return headed(self.subject, self.said)


@dataclass(frozen=True, kw_only=True)
class Listing:
    """One list. `statements` are only the first, as many as could ever be shown."""

    title: str
    statements: list[Statement]
    in_all: Counter[RoundVerdict | None] = field(default_factory=Counter)
    if_empty: str | None = None  # without this, an empty list is not shown
    section: str  # where the rest are, unless they say

    def section_after(self, shown: int) -> str:
        """The section of the annex that has the first statement after that many."""
        links = (each.link for each in self.statements[shown:])
        return next((link.section for link in links if link and link.section), self.section)

    def more(self, shown: int, where: str | None = None) -> str | None:
        """What to say after that many of the statements, if there are others."""
        rest = self.in_all.copy()
        for statement in self.statements[:shown]:
            rest -= Counter({statement.verdict: statement.stands_for})
        if not rest.total():
            return None
        more = say("And {count} more, {where}", count=rest.total(), where=where or say("in the annex"))
        by_verdict = commas(
            *(say_tally(rest[each], ROUND_WORDS[each]) for each in GRAVEST_FIRST if rest[each])
        )
        return with_stop(headed(more, by_verdict) if by_verdict else more)
