"""The two monitors of a control room: one for sites' silence, and one for what they report."""

from collections.abc import Iterable
from dataclasses import replace
from hashlib import sha256
from zoneinfo import ZoneInfo

from watchclock_shared.features.control_room.alerts import ChainBroken, SiteDoubled, SiteSilent
from watchclock_shared.features.control_room.link import News
from watchclock_shared.features.control_room.records import SiteReported, SitesHeard
from watchclock_shared.features.control_room.site import WatchedSite
from watchclock_shared.messages.wire import decode
from watchclock_shared.time.correction import ClockCorrection
from watchclock_shared.time.durations import FOREVER, SECOND
from watchclock_timer.engine import alerts
from watchclock_timer.engine.arrivals import Arrival
from watchclock_timer.engine.decisions import FLAPPING_WINDOW, Open, Resolve, Restate
from watchclock_timer.engine.ledger.ledger import uses
from watchclock_timer.engine.monitor import Monitor
from watchclock_timer.features.site_file.rules import RETURN_WITHIN

from .commands import NEWS, take_confirmation
from .copying import Copies, redate_originals
from .rules import links, silence
from .rules.links import Link
from .rules.silence import Contact
from .rules.states import checked_state, zone_of
from .store import Contacts, HeldSeals, Links, SiteStates

_ALL_SITES = "all"
_RULES = ["remote", "site_silent", "site_doubled"]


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
        return [_ALL_SITES] if self.contacts.all else []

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
                self.wake(_ALL_SITES, silence.quiet_since(after, 0) + site.silent_after)

    def judge(self, subject: str) -> None:
        context = self.context
        watched = context.site.watched_site
        earliest = min((silence.quiet_since(each, 0) for each in self.contacts.all.values()), default=0)
        back_at = max(
            [context.outage[1], *(end for _, end in self.ledger.stretches.not_listening_since(earliest))]
        )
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
                next_at = min(next_at, self._tell_if_lasting(name, silence.quiet_since(contact, back_at)))
                if contact.has_stopped_judging(site.silent_after, context.now):
                    next_at = min(next_at, context.now + site.silent_after)  # it may stop answering too
        self.wake(_ALL_SITES, next_at)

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

    def _tell_if_lasting(self, name: str, quiet_since: int) -> int:
        """Tells afresh of a site that kept dropping out and has now stayed away. Gives when to look again."""
        standing = self.ledger.alerts.standing("site_silent").get(name)
        if not (standing and standing.flapping and standing.facts):
            return FOREVER
        if self.context.now < quiet_since + FLAPPING_WINDOW:
            return quiet_since + FLAPPING_WINDOW
        self.carry_out("site_silent", name, Resolve("superseded", even_if_flapping=True))
        self.carry_out("site_silent", name, Open(standing.facts, quiet_since))
        return FOREVER

    def _zone(self, contact: Contact) -> ZoneInfo:
        return zone_of(contact.zone, self.context.site.zone)


class SiteNews(Monitor):
    """Takes each site's news, and follows its leaving the site file and coming back."""

    name = NEWS
    hears = (SiteReported,)
    contacts = uses(Contacts)
    links = uses(Links)

    def subjects(self) -> Iterable[str]:
        return self.contacts.all

    def hear(self, arrival: Arrival) -> None:
        assert isinstance(arrival.record, SiteReported)
        context = self.context
        name = arrival.record.site
        news = decode(News, arrival.record.news)
        site = context.site.watched_site.get(name)
        if name not in self.contacts.all:  # ingest has read an edit before us
            self.contacts.put(name, Contact(since=context.now, token_digest=""))
        before = self.links.get(name) or Link()
        link = links.after_news(before, news, arrival.at)
        is_doubled = (link.doubled_until or 0) > context.now
        if not arrival.stale:
            self.links.put(name, link)
        if news.state and not arrival.stale:
            state = checked_state(news.state)
            self.ledger[SiteStates].put(name, state)
            if state.timezone != self.contacts[name].zone:
                self.contacts.put(name, replace(self.contacts[name], zone=state.timezone))
                context.wake(SiteSilences.name, _ALL_SITES, context.now + 3 * SECOND)  # its duty has moved
        if site:
            self._take_back(name)
        is_in_turn = news.after == before.cursor and not arrival.stale
        Copies(context, name).take(
            news if is_in_turn else replace(news, standing=None, not_sent=[]),
            site.label if site else name,
            link.offset,
            joined_at=links.joining_since(before, news),
            is_doubled=is_doubled or arrival.stale,
        )
        for obeyed in news.obeyed:
            if not (is_doubled and obeyed.refusal):  # the other computer may be the one that has the alert
                take_confirmation(context, name, obeyed)
        context.touch("sites", name)
        self.wake(name)

    def judge(self, subject: str) -> None:
        if subject not in self.contacts.all:
            return
        site = self.context.site.watched_site.get(subject)
        if site is None:
            self._follow_removal(subject)
            return
        self._take_back(subject)
        now = self.context.now
        link = self.links.get(subject) or Link()
        if now < (link.doubled_until or 0):
            self.carry_out(
                "site_doubled", subject, Open(SiteDoubled(site=subject, site_name=site.label), now)
            )
            self.wake(subject, link.doubled_until or FOREVER)
            return
        self.carry_out("site_doubled", subject, Resolve("corrected"))
        if now >= (link.settles_at or FOREVER):
            self._believe(site, link)
        else:
            self.wake(subject, link.settles_at or FOREVER)
        for wait in Copies(self.context, subject).end_lost():
            self.wake(subject, wait.until or FOREVER)

    def redated(self, correction: ClockCorrection) -> None:
        if self.contacts.all:
            redate_originals(self.context, correction)

    def _believe(self, site: WatchedSite, link: Link) -> None:
        """Compares what the site last said with what we hold."""
        now = self.context.now
        if link.standing is not None:
            Copies(self.context, site.id).mark_lost(link.standing)
        held = link.held
        if link.seals is not None:
            if held and not links.continues(held, link.seals):
                self.ledger[HeldSeals].disown_from(
                    site.id, min((each.number for each in link.seals), default=0)
                )
                facts = ChainBroken(
                    site=site.id,
                    site_name=site.label,
                    seal=held.number,
                    sealed_until=held.until,
                    was_restored=any(each.kind == "restore" for each in link.seals),
                )
                self.carry_out("seal_broken", f"{site.id}/", Open(facts, now))
            self.ledger[HeldSeals].add(site.id, link.seals, now)
            held = max(link.seals, key=lambda each: each.number, default=None)
        self.links.put(site.id, replace(link, settles_at=None, standing=None, seals=None, held=held))

    def _take_back(self, name: str) -> None:
        contact = self.contacts[name]
        if contact.removed_at:
            alerts.reinstate(self.context, _RULES, name, contact.removed_at, self.context.now)
            self.contacts.put(name, replace(contact, removed_at=None))

    def _follow_removal(self, name: str) -> None:
        now = self.context.now
        removed_at = self.contacts[name].removed_at or now
        self.contacts.put(name, replace(self.contacts[name], removed_at=removed_at))
        self.context.touch("sites", name)
        for rule in ("site_silent", "site_doubled"):
            self.carry_out(rule, name, Resolve("removed"))
        for copy in Copies(self.context, name).standing():
            self.carry_out("remote", copy.subject, Resolve("removed"))
        if now - removed_at <= RETURN_WITHIN:
            self.wake(name, removed_at + RETURN_WITHIN + 1)
            return
        for store in (self.contacts, self.links, self.ledger[SiteStates]):
            if name in store.all:
                store.remove(name)
