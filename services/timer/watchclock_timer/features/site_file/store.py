"""What the timer remembers of the site file."""

from watchclock_shared.time.correction import ClockCorrection
from watchclock_timer.engine.context import Context
from watchclock_timer.engine.ledger.store import Horizons, StateStore, TermsStore

from .rules import SiteHistory, SiteTerms


class SiteTermsStore(TermsStore[SiteTerms]):
    """What each version of the site file said, by the time from which it applied."""

    kind = "site"

    def redate(self, correction: ClockCorrection) -> None:
        versions = self.derived(SiteHistory.of).versions
        for key in list(self.all):
            self.remove(key)
        for terms in map(correction.applied_to, versions):
            self.put(str(terms.since), terms)

    def is_expired(self, state: SiteTerms, horizons: Horizons) -> bool:
        return state.since < self.derived(SiteHistory.of).at(horizons.events).since

    def latest_own_time(self) -> int:
        return max((terms.since for terms in self.all.values()), default=0)


class RecordedVersions(StateStore[bool]):
    """The versions of the site file whose changes History has, by their ids."""

    kind = "site-change"


def site_history(context: Context) -> SiteHistory:
    """The site file as it was at each time. A record is judged by this, and not by `context.site`."""
    return context.ledger[SiteTermsStore].derived(SiteHistory.of)
