"""Takes up each edit of the site file, before any other monitor does."""

import json
import logging
from dataclasses import replace

from watchclock_shared.site.versions import NOTES_KEPT, SiteVersions, Version
from watchclock_timer.engine.context import Context
from watchclock_timer.engine.ledger.actions import StoredAction
from watchclock_timer.engine.monitor import Monitor
from watchclock_timer.engine.unwatched import WHOLE_SITE, Unwatched

from .rules import site_terms
from .store import RecordedVersions, SiteTermsStore, site_history

log = logging.getLogger("timer")


class SiteFileHistory(Monitor):
    """Keeps what each version of the site file said, and copies its changes into History."""

    name = "the site file"

    def configure(self, since: int) -> None:
        self._keep_terms(since)
        self._record_changes()

    def doubt_while_failing(self, subject: str) -> list[Unwatched]:
        """All of the site, since a new device that could not be taken up would never be missed."""
        return [Unwatched(owner=WHOLE_SITE, start=self.context.now, cause="fault")]

    def _keep_terms(self, since: int) -> None:
        perhaps_since = self.context.perhaps_edited_since
        terms = site_terms(self.context.site, since, since if perhaps_since is None else perhaps_since)
        versions = site_history(self.context).versions
        if not versions or not terms.says_the_same_as(versions[-1]):
            # Whatever the timer's clock has done, an edit must still come after the one before it.
            in_order = max(since, versions[-1].since) if versions else since
            self.ledger[SiteTermsStore].put(str(in_order), replace(terms, since=in_order))

    def _record_changes(self) -> None:
        """Copies the notes that services leave in the data folder. A restored ledger takes those it lacks."""
        versions = SiteVersions(self.context.data)
        recorded = self.ledger[RecordedVersions]
        try:
            unseen = [versions.get(each) for each in versions.ids() if each not in recorded.all]
        except OSError as error:  # judging must go on, so they wait for the next edit or start
            log.warning("Cannot read the site file's versions: %s", error.strerror)
            return
        for version in filter(None, unseen):
            if version.lines:
                self.ledger.actions.add(_action(version, _ledger_time(self.context, version.at)))
            recorded.put(version.id, True)
        for version_id in sorted(recorded.all)[: -2 * NOTES_KEPT]:
            recorded.remove(version_id)


def _ledger_time(context: Context, wall: int) -> int:
    """A time by the computer's clock, as the ledger's. One that cannot be true is taken for the present."""
    clock = context.clock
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
