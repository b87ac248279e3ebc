"""Copies the site file's changes into History, from the notes that the services leave in the data folder."""

import json
import logging

from watchclock_shared.site.versions import NOTES_KEPT, SiteVersions, Version
from watchclock_shared.time.clock import Clock

from ..context import Context
from ..store.actions import StoredAction

log = logging.getLogger("timer")


def record_site_changes(context: Context, versions: SiteVersions, clock: Clock) -> None:
    """The ledger itself knows which it has, so a restored one takes again just those that it has lost."""
    recorded = context.ledger.site_changes
    try:
        unseen = [versions.get(each) for each in versions.ids() if each not in recorded.all]
    except OSError as error:  # judging must go on, so they wait for the next edit or start
        log.warning("Cannot read the site file's versions: %s", error.strerror)
        return
    for version in filter(None, unseen):
        if version.lines:
            context.ledger.actions.add(_action(version, _ledger_time(context, version.at, clock)))
        recorded.put(version.id, True)
    for version_id in sorted(recorded.all)[: -2 * NOTES_KEPT]:
        recorded.remove(version_id)


def _ledger_time(context: Context, wall: int, clock: Clock) -> int:
    """A time that cannot be true came from a wrong clock, and then the present is the best that we know."""
    now = max(clock.now(), context.now)
    at = wall + context.ledger.head.clock.lead
    return at if clock.earliest <= at <= now else now


def _action(version: Version, at: int) -> StoredAction:
    return StoredAction(
        by_person=True,
        at=at,
        author=version.author.name,
        author_id=version.author.id,
        kind="changed_site",
        about="",
        text="\n".join(version.lines),
        alert=None,
        lines_by_place=json.dumps(version.lines_by_place),
    )
