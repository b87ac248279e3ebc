"""Notices that a watched site has gone silent, and that it is back."""

from collections.abc import Iterable
from dataclasses import replace
from hashlib import sha256
from zoneinfo import ZoneInfo

from watchclock_shared.features.control_room.alerts import SiteSilent
from watchclock_shared.features.control_room.records import SitesHeard
from watchclock_shared.features.control_room.site import WatchedSite
from watchclock_timer.engine.arrivals import Arrival
from watchclock_timer.engine.decisions import Open, Resolve, Restate
from watchclock_timer.engine.ledger.ledger import uses
from watchclock_timer.engine.monitor import Monitor

from .copying import Copies
from .rules import silence
from .rules.silence import Contact
from .rules.states import zone_of
from .store import Contacts

ALL_SITES = "all"


class SiteSilences(Monitor):
    """Judges all sites together, so that many which go silent at once are told at once."""

    name = "watched sites' silence"
    hears = (SitesHeard,)
    contacts = uses(Contacts)

    def configure(self, since: int) -> None:
        for site in self.context.site.watched_sites:
            digest = sha256((site.token or "").encode()).hexdigest()[:8]
            contact = self.contacts.get(site.id) or Contact(since=since, token_digest=digest)
            if contact.token_digest != digest:
                contact = replace(contact, token_digest=digest, token_changed_at=since)
            if contact.removed_at:
                contact = replace(contact, since=since)
            self.contacts.put(site.id, contact)

    def subjects(self) -> Iterable[str]:
        return [ALL_SITES] if self.contacts.all else []

    def begin(self, at: int) -> None:
        for name, contact in list(self.contacts.all.items()):
            self.contacts.put(name, replace(contact, since=max(contact.since, at)))

    def hear(self, arrival: Arrival) -> None:
        assert isinstance(arrival.record, SitesHeard)
        for name, (ago, judging_ago) in arrival.record.signs.items():
            before, site = self.contacts.get(name), self.context.site.watched_site.get(name)
            if before is None or site is None:
                continue
            judging_at = None if judging_ago is None else arrival.at - judging_ago
            after = silence.after_sign(before, arrival.at - ago, judging_at)
            self.contacts.put(name, after)
            if before.judging_at is None or before.silent_since is not None:
                self._follow(site, after)
                self.wake(ALL_SITES, silence.quiet_since(after, 0) + site.silent_after)

    def judge(self, subject: str) -> None:
        context = self.context
        watched = context.site.watched_site
        earliest = min((silence.quiet_since(each, 0) for each in self.contacts.all.values()), default=0)
        back_at = context.listening_since(earliest)
        deadlines = {
            name: silence.deadline(
                contact, site, silence.duty_of(site, context.site.holidays), self._zone(contact), back_at
            )
            for name, site in watched.items()
            if (contact := self.contacts.get(name))
        }
        silent, next_at = silence.silent_now(deadlines, context.now)
        at_once = silence.how_many_at_once([self.contacts[name] for name in silent], len(watched))
        for name in silent:
            contact = self.contacts[name]
            since = silence.quiet_since(contact, 0)
            self.contacts.put(name, replace(contact, silent_since=since))
            facts = silence.silence_of(watched[name], contact, at_once, context.now)
            self.carry_out("site_silent", name, Open(facts, since, may_flap=True))
            Copies(context, name).mark_as_of(contact.judging_at)
            context.touch("sites", name)
        for name, site in watched.items():
            contact = self.contacts.get(name)
            if contact and contact.silent_since is not None:
                self._follow(site, contact)
                if contact.has_stopped_judging(site.silent_after, context.now):
                    next_at = min(next_at, context.now + site.silent_after)  # it may stop answering too
        self.wake(ALL_SITES, next_at)

    def _follow(self, site: WatchedSite, contact: Contact) -> None:
        """Keeps the words of a silence true, or ends it."""
        standing = self.ledger.alerts.standing("site_silent").get(site.id)
        if contact.silent_since is None:
            self.carry_out("site_silent", site.id, Resolve("heard"))
            Copies(self.context, site.id).mark_as_of(None)
            self.context.touch("sites", site.id)
        elif standing and isinstance(standing.facts, SiteSilent):
            facts = silence.silence_of(site, contact, standing.facts.at_once, self.context.now)
            if facts != standing.facts:
                self.carry_out("site_silent", site.id, Restate(facts, standing.since, is_news=True))

    def _zone(self, contact: Contact) -> ZoneInfo:
        return zone_of(contact.zone, self.context.site.zone)
