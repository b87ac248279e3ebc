"""Which function answers which query, and in which lane."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from functools import partial
from typing import Any, TypeVar

from watchclock_shared.features.alerts.messages import AskAlerts, AskCritical
from watchclock_shared.features.checkpoints.messages import AskCheckpoints, AskLapses, AskMutes
from watchclock_shared.features.devices.messages import AskDevices, AskPicturesInUse, AskSources
from watchclock_shared.features.history.messages import (
    AskChoices,
    AskEvents,
    AskRawEvents,
    AskStory,
    AskTimeline,
    AskVisits,
)
from watchclock_shared.features.metrics.messages import AskSiteMetrics
from watchclock_shared.features.people.messages import AskSeenBadges
from watchclock_shared.features.reports.messages import AskAwaitingRelease, AskReport
from watchclock_shared.features.rounds.messages import AskOpenings, AskRound, AskRounds, AskRoutes
from watchclock_shared.features.wall.messages import AskBoard
from watchclock_shared.features.watchers.messages import AskWatchers
from watchclock_shared.messages.alerts import AskFeed, AskStanding
from watchclock_shared.messages.question import Question
from watchclock_shared.runtime.host import Host
from watchclock_shared.storage.disk import Disk

from . import book, current, feed, history, routes, sent_reports, shifts, timeline
from .badges import seen_badges
from .board import board, critical
from .metrics import site_metrics
from .openings import openings
from .report import report
from .report_activity import awaiting_release
from .snapshot import Snapshot

Q = TypeVar("Q", bound=Question[Any])
Look = Callable[[], AbstractContextManager[Snapshot]]


def answer_queries(host: Host, look: Look) -> None:
    """A long report delays neither the screen nor a push, since each has a lane of its own."""

    def answer(lane: str, shape: type[Q], handler: Callable[[Snapshot, Q], object]) -> None:
        def look_and_answer(question: Q) -> object:
            with look() as snapshot:
                return handler(snapshot, question)

        # A lane's thread starts when it is first named, so it is not named until there is a job for it.
        host.rpc.answer(shape, look_and_answer, lambda job: host.lane(lane)(job))

    answer("feed", AskFeed, feed.feed)
    answer("feed", AskStanding, feed.standing)
    answer("screen", AskBoard, board)
    answer("quick", AskCritical, critical)
    answer("quick", AskMutes, current.mutes)
    answer("quick", AskCheckpoints, current.page_of_checkpoints)
    answer("quick", AskRound, routes.one_round)
    answer("history", AskRoutes, routes.page_of_routes)
    answer("history", AskRounds, routes.page_of_rounds)
    answer("quick", AskDevices, current.page_of_devices)
    answer("quick", AskWatchers, current.page_of_watchers)
    answer("prompts", AskOpenings, openings)
    answer("quick", AskSiteMetrics, partial(site_metrics, disk=partial(Disk.under, host.data)))
    answer("quick", AskSeenBadges, seen_badges)
    answer("quick", AskSources, current.sources)
    answer("quick", AskPicturesInUse, current.pictures_in_use)
    answer("quick", AskStory, history.story)
    answer("history", AskEvents, history.events)
    answer("history", AskAlerts, history.alerts)
    answer("history", AskLapses, history.lapses)
    answer("history", AskRawEvents, history.raw_events)
    answer("history", AskTimeline, timeline.timeline)
    answer("history", AskVisits, timeline.visits)
    answer("history", AskChoices, timeline.choices)
    answer("history", AskAwaitingRelease, awaiting_release)
    answer("report", AskReport, report)
    for query in (*book.QUERIES, *shifts.QUERIES, *sent_reports.QUERIES):
        answer(*query)
