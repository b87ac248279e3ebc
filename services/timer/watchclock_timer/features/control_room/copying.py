"""Keeps the copies of one site's alerts in step with what it reports."""

from dataclasses import replace

from watchclock_shared.features.control_room.alerts import RemoteAlert
from watchclock_shared.features.control_room.link import News, ReportedAlert
from watchclock_shared.messages.alerts import Alert, AlertResponse, AskAlerts, Change, worded
from watchclock_shared.time.correction import ClockCorrection
from watchclock_shared.vocabulary import SEVERITIES
from watchclock_timer.engine import alerts
from watchclock_timer.engine.context import Context
from watchclock_timer.engine.decisions import Open, Resolve, Restate, Wait
from watchclock_timer.engine.ledger.actions import StoredAction

from .rules import copies
from .rules.copies import facts_of
from .store import Alias, Aliases

_ACTIONS_READ = 200


class Copies:
    """A copy's subject is its site's id, a slash, and the id that the alert first had there."""

    def __init__(self, context: Context, site: str) -> None:
        self._context = context
        self._ledger = context.ledger
        self._site = site

    def standing(self) -> list[Alert]:
        prefix = f"{self._site}/"
        return [
            each
            for subject, each in self._ledger.alerts.standing("remote").items()
            if subject.startswith(prefix)
        ]

    def take(
        self, news: News, site_name: str, offset: int, *, joined_at: int | None, is_doubled: bool
    ) -> None:
        """While two computers report, neither may undo what the other has said."""
        listed = {*(news.standing or ()), *news.not_sent, *(each.id for each in news.alerts)}
        unlisted = [each for each in self.standing() if facts_of(each).alert not in listed]
        if news.standing is None:
            unlisted = [each for each in unlisted if facts_of(each).lost_at]
        for sent in news.alerts:
            reported = copies.in_our_time(sent, offset, self._context.now)
            copy = self._copy_of(reported.id) or self._adopt(reported, unlisted)
            if copy is None:
                self._open(reported, site_name, joined_at is not None and sent.opened_at <= joined_at)
            elif not (is_doubled and _would_undo(copy, reported)):
                self._follow(copy, reported, site_name, is_quiet=is_doubled)
        not_sent = set(news.not_sent)
        wanted = []
        for copy in self.standing():
            if facts_of(copy).alert in not_sent:
                alerts.carry_out(self._context, "remote", copy.subject, Resolve("removed"))
            else:
                wanted.append(copy)
        for copy in copies.one_too_many(wanted):
            alerts.carry_out(self._context, "remote", copy.subject, Resolve("superseded"))

    def mark_lost(self, at_the_site: tuple[str, ...]) -> None:
        subjects = set(map(self._subject_of, at_the_site))
        for copy in self.standing():
            if copy.subject not in subjects and not facts_of(copy).lost_at:
                lost = replace(facts_of(copy), lost_at=self._context.now)
                alerts.carry_out(
                    self._context, "remote", copy.subject, Restate(lost, copy.since, is_news=True)
                )

    def end_lost(self) -> list[Wait]:
        waits = []
        for copy in self.standing():
            decision = copies.end_of_a_lost_one(copy, self._context.now)
            if isinstance(decision, Wait):
                waits.append(decision)
            else:
                alerts.carry_out(self._context, "remote", copy.subject, decision)
        return waits

    def mark_as_of(self, as_of: int | None) -> None:
        for copy in self.standing():
            alerts.save_quietly(self._context, replace(copy, facts=replace(facts_of(copy), as_of=as_of)))

    def _subject_of(self, alert_id: str) -> str:
        subject = f"{self._site}/{alert_id}"
        alias = self._ledger[Aliases].get(subject)
        return alias.subject if alias else subject

    def _copy_of(self, alert_id: str) -> Alert | None:
        subject = self._subject_of(alert_id)
        if standing := self._ledger.alerts.standing("remote").get(subject):
            return standing
        ended = self._ledger.alerts.newest_first(
            AskAlerts(rule="remote", subject=subject), below=None, limit=1
        )
        return next(iter(ended), None)

    def _adopt(self, reported: ReportedAlert, unlisted: list[Alert]) -> Alert | None:
        copy = next((each for each in unlisted if copies.is_the_same_problem(each, reported)), None)
        if copy:
            unlisted.remove(copy)
            self._ledger[Aliases].put(f"{self._site}/{reported.id}", Alias(copy.subject, self._context.now))
        return copy

    def _open(self, reported: ReportedAlert, site_name: str, is_from_before_joining: bool) -> None:
        context = self._context
        facts = copies.copied_facts(self._site, site_name, reported)
        opening = Open(facts, reported.since, copies.severity_of(reported), escalate_from=context.now)
        copy = alerts.new_alert(context, "remote", f"{self._site}/{reported.id}", opening, reported.opened_at)
        copy = replace(copy, seeded=copies.is_too_old_to_push(reported, is_from_before_joining))
        responses = copies.new_responses(reported, self._site, site_name, had=())
        copy = copies.followed(copy, reported, facts, responses, context.now)
        alerts.save(context, copy, "open", context.now)
        self._record(copy, responses)
        if reported.resolved_at:
            alerts.save(context, copies.ended(copy, reported, context.now), "resolve", context.now)

    def _follow(self, before: Alert, reported: ReportedAlert, site_name: str, is_quiet: bool) -> None:
        context = self._context
        responses = copies.new_responses(
            reported, self._site, site_name, self._responses_to(before, reported)
        )
        facts = copies.copied_facts(self._site, site_name, reported)
        after = copies.followed(before, reported, facts, responses, context.now)
        after = copies.ended(after, reported, context.now) if reported.resolved_at else copies.standing(after)
        if after == before:
            return
        if change := _change(before, after, context, is_quiet):
            alerts.save(context, after, change, context.now)
        else:
            alerts.save_quietly(context, after)
        self._record(after, responses)

    def _responses_to(self, copy: Alert, reported: ReportedAlert) -> list[AlertResponse]:
        """From History, since the alert itself keeps only its latest."""
        actions = self._ledger.actions.by_people_about(copy.id, _ACTIONS_READ) if reported.responses else []
        return [
            AlertResponse(
                "noted" if each.kind == "noted" else "acknowledged",
                each.at,
                each.author,
                each.author_id,
                each.text,
            )
            for each in actions
        ]

    def _record(self, copy: Alert, responses: list[AlertResponse]) -> None:
        for each in responses:
            action = StoredAction(
                by_person=True,
                at=each.at,
                author=each.author,
                author_id=each.author_id,
                kind=each.kind,
                about=worded(copy, self._context.site.zone, self._context.now).title,
                text=each.note,
                alert=copy.id,
            )
            self._ledger.actions.add(action)


def redate_originals(context: Context, correction: ClockCorrection) -> None:
    """Moves the times in each copy's original facts, which the engine cannot see into."""
    for copy in context.ledger.alerts.changed_after(correction.unchanged_until):
        if isinstance(copy.facts, RemoteAlert):
            moved = replace(copy.facts, original=copies.known_facts(copy.facts.original, correction))
            alerts.save_quietly(context, replace(copy, facts=moved))


def _would_undo(copy: Alert, reported: ReportedAlert) -> bool:
    is_milder = SEVERITIES.index(copies.severity_of(reported)) < SEVERITIES.index(copy.severity)
    is_milder |= reported.rises < facts_of(copy).rises
    return is_milder or copy.resolved_at is not None or facts_of(copy).alert != reported.id


def _change(before: Alert, after: Alert, context: Context, is_quiet: bool) -> Change | None:
    """How the feed tells of it, if it is news."""
    if after.resolved_at and not before.resolved_at:
        return "resolve"
    if after.acked_at and not before.acked_at:
        return "ack"

    def news_in(alert: Alert) -> tuple[object, ...]:
        title = "" if is_quiet else worded(alert, context.site.zone, context.now).title
        held_back = (alert.escalates, alert.muted_until)
        return (
            title,
            facts_of(alert).alert,
            (alert.severity, alert.rises),
            alert.reason,
            alert.responses,
            alert.picture,
            held_back,
        )

    return "update" if news_in(before) != news_in(after) else None
