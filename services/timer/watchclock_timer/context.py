"""What monitors and commands are handed."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

from watchclock_shared.messages.topics import Thing
from watchclock_shared.site.model import Site
from watchclock_shared.time.spans import Span

from .agenda import Agenda
from .rules.sent_reports import when_in_site_file, when_not_in_site_file
from .rules.site_terms import SiteHistory, site_terms
from .rules.visit_index import VisitIndex
from .store.ledger import Ledger


class Context:
    """The ledger, the site file, the agenda and the time judged so far."""

    def __init__(self, ledger: Ledger, site: Site, agenda: Agenda, epoch: str) -> None:
        self.ledger = ledger
        self.agenda = agenda
        self.epoch = epoch
        """New at each start and part of every id, so that ids from a restored ledger repeat no others."""
        self.site = site
        """The site file as it is now. To judge a record, use `history`, which has it as it was then."""
        self.history = self._read_history()
        self.now = ledger.head.judged_until
        """The time being judged. It is ingest's, so it is behind the clock while there is a backlog."""
        self.outage: Span = (0, 0)
        """The latest time when ingest was not listening. While it is being judged, `now` is inside it."""
        self.touched: dict[tuple[Thing, str], bool] = {}
        """Whose retained state is out of date, and whether that is urgent."""
        self.schedules_version = 0
        """It rises whenever checkpoints' terms may have changed, so that readers know to copy them."""
        self.pruning: Iterator[None] | None = None
        """The rest of a pruning that is under way."""
        self.being_judged: tuple[str, str] | None = None
        """The monitor and subject, while one that fell due is being judged."""
        self._visit_index: VisitIndex | None = None
        self._routes_through: dict[str, list[str]] | None = None

    def take_site_file(self, site: Site, since: int, perhaps_since: int) -> None:
        self.site = site
        self._note_reports(since)
        terms = site_terms(site, since, perhaps_since)
        versions = self.history.versions
        if not versions or not terms.says_the_same_as(versions[-1]):
            # Whatever the timer's clock has done, an edit must still come after the one before it.
            in_order = max(since, versions[-1].since) if versions else since
            self.ledger.site_terms.put(str(in_order), replace(terms, since=in_order))
            self.history = self._read_history()

    def forget_site_files_before(self, at: int) -> None:
        in_force = self.history.at(at)
        for version in self.history.versions:
            if version.since < in_force.since:
                self.ledger.site_terms.remove(str(version.since))
        self.history = self._read_history()

    @property
    def visit_index(self) -> VisitIndex:
        if self._visit_index is None or self.now >= self._visit_index.expires:
            self._visit_index = VisitIndex(self.ledger.schedules.all, self.now)
        return self._visit_index

    def visit_index_at(self, at: int) -> VisitIndex:
        """For a record that may be older than the time being judged."""
        return self.visit_index if at >= self.now else VisitIndex(self.ledger.schedules.all, at)

    @property
    def routes_through(self) -> Mapping[str, list[str]]:
        """By checkpoint, the routes that it has ever been on, since a late visit may be for an old round."""
        if self._routes_through is None:
            self._routes_through = {}
            for route, plan in self.ledger.plans.all.items():
                for checkpoint in {name for terms in plan.terms for name in terms.checkpoints}:
                    self._routes_through.setdefault(checkpoint, []).append(route)
        return self._routes_through

    def schedules_changed(self) -> None:
        self._routes_through = None
        self._visit_index = None
        self.schedules_version += 1

    def start_again_at(self, now: int) -> None:
        """After the ledger has been re-dated, nothing that was worked out from the old times holds."""
        self.now = now
        self.outage = (0, 0)
        self.history = self._read_history()
        self.agenda.clear()
        self.pruning = None
        self.schedules_changed()

    def times_are_trusted(self, device: str) -> bool:
        """Whether the times that a device gives can be compared with ours."""
        state = self.ledger.devices.get(device)
        return not self.ledger.head.clock.lead and not (state and state.clock_wrong)

    def wake(self, monitor: str, subject: str, at: int = 0) -> None:
        """Has a monitor judge one of its subjects at that time, or by default as soon as time moves on."""
        if at <= self.now and (monitor, subject) == self.being_judged:
            raise ValueError("A subject that wakes itself for now would be judged for ever")
        self.agenda.wake(monitor, subject, max(at, self.now))

    def touch(self, thing: Thing, name: str, urgent: bool = True) -> None:
        if urgent or (thing, name) not in self.touched:
            self.touched[thing, name] = urgent

    def _note_reports(self, now: int) -> None:
        states = self.ledger.report_states
        for name in self.site.report:
            states.put(name, when_in_site_file(states.get(name), now))
        for name in states.all.keys() - self.site.report.keys():
            states.put(name, when_not_in_site_file(states[name], now))

    def _read_history(self) -> SiteHistory:
        versions = sorted(self.ledger.site_terms.all.values(), key=lambda version: version.since)
        return SiteHistory(tuple(versions))
