"""Takes what watched sites report."""

from collections.abc import Iterable
from dataclasses import replace

from watchclock_shared.features.control_room.alerts import ChainBroken, SiteDoubled
from watchclock_shared.features.control_room.link import News
from watchclock_shared.features.control_room.records import SiteReported
from watchclock_shared.features.control_room.site import WatchedSite
from watchclock_shared.messages.wire import decode
from watchclock_shared.time.correction import ClockCorrection
from watchclock_shared.time.durations import FOREVER, SECOND
from watchclock_timer.engine import alerts
from watchclock_timer.engine.arrivals import Arrival
from watchclock_timer.engine.decisions import Open, Resolve
from watchclock_timer.engine.ledger.ledger import uses
from watchclock_timer.engine.monitor import Monitor
from watchclock_timer.features.site_file.rules import RETURN_WITHIN

from .commands import NEWS, take_confirmation
from .copying import Copies, redate_originals
from .rules import links
from .rules.links import Link
from .rules.silence import Contact
from .rules.states import checked_state
from .silences import ALL_SITES, SiteSilences
from .store import Contacts, HeldSeals, Links, SiteStates

_RULES = ["remote", "site_silent", "site_doubled"]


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
                context.wake(SiteSilences.name, ALL_SITES, context.now + 3 * SECOND)  # its duty has moved
        if site:
            self._take_back(name)
        is_in_turn = links.is_in_turn(before, news) and not arrival.stale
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
