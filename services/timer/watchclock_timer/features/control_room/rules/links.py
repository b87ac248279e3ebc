"""What is remembered of a site's reports: how far they have got, who sends them, and its chain of seals."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from watchclock_shared.features.control_room.link import MOST_SEALS, News, ReportedSeal
from watchclock_shared.time.correction import Stamp
from watchclock_shared.time.durations import MINUTE, SECOND

from .copies import clock_offset

_SETTLING = 15 * SECOND
"""A second computer's first report looks like a restore, until the first computer reports again."""
_RUNS_KEPT = 5


@dataclass(frozen=True, slots=True)
class Offered:
    """One of a site's seals. Its time is the site's own, so no correction of our clock moves it."""

    number: int
    kind: str
    until: int
    fingerprint: str


@dataclass(frozen=True, slots=True, kw_only=True)
class Link:
    """`standing` and `seals` are the site's latest word. They are believed from `settles_at`."""

    cursor: str | None = None
    runs: tuple[str, ...] = ()  # the latest last
    offset: int = 0
    joined_at: int | None = None  # by the site's clock, until it has sent all that stood then
    doubled_until: Stamp | None = None
    settles_at: Stamp | None = None
    standing: tuple[str, ...] | None = None
    seals: tuple[Offered, ...] | None = None
    held: Offered | None = None  # the latest seal that we have believed


def is_in_turn(link: Link, news: News) -> bool:
    return news.after == link.cursor


def after_news(link: Link, news: News, now: int) -> Link:
    """Ingest takes news only if it follows the last, so any from an earlier run proves that it still runs.

    A restored ledger may get later news from the spool, and lack some between. Its cursor then stays behind,
    and an alert that is no longer listed is not taken for lost, since it may have ended meanwhile.
    """
    follows = is_in_turn(link, news)
    is_new_run = link.runs[-1:] != (news.run,)
    earlier = () if is_new_run else link.seals or ()
    sent = None if news.seals is None else {each.number: _offered(each) for each in news.seals}
    seals = link.seals if sent is None else tuple(({each.number: each for each in earlier} | sent).values())
    return replace(
        link,
        cursor=news.cursor if follows else link.cursor,
        runs=(*(each for each in link.runs[-_RUNS_KEPT:] if each != news.run), news.run),
        joined_at=joining_since(link, news) if news.standing is None else None,
        offset=clock_offset(link.offset, news.sent_at, now),
        doubled_until=now + MINUTE if is_new_run and news.run in link.runs else link.doubled_until,
        settles_at=now + _SETTLING if is_new_run else link.settles_at or now,
        standing=tuple(news.standing) if follows and news.standing is not None else None,
        seals=seals and seals[-5 * MOST_SEALS :],
    )


def joining_since(link: Link, news: News) -> int | None:
    """When the site first reported, if this news is part of that first report."""
    return link.joined_at if link.runs else news.sent_at


def _offered(seal: ReportedSeal) -> Offered:
    return Offered(seal.number, seal.kind, seal.until, seal.fingerprint)


def continues(held: Offered, offered: Sequence[Offered]) -> bool:
    """Whether a chain still has the seal that we hold. Its fingerprint stands for all before it."""
    same_place = next((each for each in offered if each.number == held.number), None)
    if same_place:
        return same_place.fingerprint == held.fingerprint
    return any(each.number > held.number for each in offered)
