"""Watchers: scripts that report everything that is wrong now, and webhooks that tell of some of it."""

from collections.abc import Iterable
from dataclasses import replace

from watchclock_shared.features.watchers.records import WatcherReport, WatcherWebhook
from watchclock_timer.engine import alerts
from watchclock_timer.engine.arrivals import Arrival
from watchclock_timer.engine.decisions import Resolve, Wait
from watchclock_timer.engine.ledger.ledger import uses
from watchclock_timer.engine.monitor import Monitor
from watchclock_timer.features.site_file.rules import RETURN_WITHIN, WatcherTerms
from watchclock_timer.features.site_file.store import site_history

from . import rules
from .rules import LATE_RETRIES_WITHIN, WatcherState, alerts_in, hear_webhook_alert, with_no_word
from .store import WatcherStates


class Watchers(Monitor):
    """Reconciles each report with the standing alerts, and notices a watcher that has stopped."""

    name = "watchers"
    hears = (WatcherReport, WatcherWebhook)
    states = uses(WatcherStates)

    def configure(self, since: int) -> None:
        for watcher in self.context.site.watchers:
            if self.states.get(watcher.id) is None:
                self.states.put(watcher.id, WatcherState(since))

    def subjects(self) -> Iterable[str]:
        return self.states.all

    def begin(self, at: int) -> None:
        for name, state in list(self.states.all.items()):
            self.states.put(name, replace(state, since=max(state.since, at)))

    def hear(self, arrival: Arrival) -> None:
        report = arrival.record
        if not isinstance(report, WatcherReport | WatcherWebhook):
            return
        name = report.watcher
        terms = site_history(self.context).watcher(name, self.context.now)
        if terms is None:
            # Ingest took the report just as the watcher left the site file. It counts if the watcher returns.
            terms = site_history(self.context).last_of_watcher(name)
            self.wake(name)
        if terms is None or name not in self.states.all:
            return
        if isinstance(report, WatcherReport):
            self._hear_report(report, terms, arrival.at)
        else:
            self._hear_webhook(report, terms, arrival.at)

    def judge(self, subject: str) -> None:
        context = self.context
        state = self.states.get(subject)
        if state is None:
            return
        terms = site_history(context).watcher(subject, context.now)
        self.wake(subject, site_history(context).next_change(context.now))
        if terms is None:
            self._follow_removal(subject, state)
            return
        state = self._taken_up(subject)
        not_listening = self.ledger.stretches.not_listening_since(state.quiet_since)
        silence = rules.silence(state, terms, not_listening, context.site.zone, context.now)
        self.carry_out("watcher_silent", subject, silence)
        if state.firings:
            self._age_firings(subject, state)

    def _hear_report(self, report: WatcherReport, terms: WatcherTerms, at: int) -> None:
        name = report.watcher
        before = self._taken_up(name)
        after = rules.after_report(before, None if self.ledger.head.clock.lead else report.time, at)
        if after is None:
            return
        self.states.put(name, after)
        self._end_silence(name, terms, at)

        reported = {f"{name}/{condition.key}": condition for condition in report.conditions}
        gone = [subject for subject in self._subjects_of(name) if subject not in reported]
        standing = self.ledger.alerts.standing("signal")
        is_seed = before.last_arrival is None
        for subject in [*gone, *reported]:
            decision = rules.reconcile(reported.get(subject), standing.get(subject), terms.name, is_seed, at)
            self.carry_out("signal", subject, decision)

    def _hear_webhook(self, webhook: WatcherWebhook, terms: WatcherTerms, at: int) -> None:
        name = webhook.watcher
        state = self._taken_up(name)
        self._end_silence(name, terms, at)
        firings = dict(state.firings)
        for sent in alerts_in(webhook.group, state.firings):
            key = sent.condition.key
            standing = self.ledger.alerts.standing("signal").get(f"{name}/{key}")
            change = hear_webhook_alert(
                sent, webhook.group.id, firings.pop(key, None), standing, terms.name, at
            )
            self.carry_out("signal", f"{name}/{key}", change.decision)
            if change.firing:
                firings[key] = change.firing
        self.states.put(name, rules.after_webhook(state, firings, at))
        self.wake(name, at + LATE_RETRIES_WITHIN)  # nothing that it said can grow old any sooner

    def _end_silence(self, name: str, terms: WatcherTerms, heard_at: int) -> None:
        silent_from = heard_at + terms.silent_after + 1
        if silent_from > self.context.now:  # a stale report may be too old to end a silence
            self.carry_out("watcher_silent", name, Resolve("heard"))
        self.wake(name, silent_from)

    def _age_firings(self, name: str, state: WatcherState) -> None:
        """Ends the alerts for which no end will be sent, and forgets the keys that are over."""
        firings = {}
        for key, known in state.firings.items():
            standing = self.ledger.alerts.standing("signal").get(f"{name}/{key}")
            decision, kept = with_no_word(known, standing, self.context.now)
            if isinstance(decision, Resolve):
                self.carry_out("signal", f"{name}/{key}", decision)
            elif isinstance(decision, Wait) and decision.until is not None:
                self.wake(name, decision.until)  # the agenda holds watchers, and not their keys
            if kept:
                firings[key] = kept
        self.states.put(name, replace(state, firings=firings))

    def _taken_up(self, name: str) -> WatcherState:
        """Its state, once a return to the site file has been dealt with."""
        now = self.context.now
        state = self.states[name]
        if state.removed_at is None:
            return state
        alerts.reinstate(self.context, ["signal", "watcher_silent"], name, state.removed_at, now)
        returned = rules.after_return(state, state.removed_at, now)
        self.states.put(name, returned)
        return returned

    def _follow_removal(self, name: str, state: WatcherState) -> None:
        now = self.context.now
        removed_at = state.removed_at or now
        if now - removed_at > RETURN_WITHIN:
            self.states.remove(name)
            return
        self.states.put(name, replace(state, removed_at=removed_at))
        self.wake(name, removed_at + RETURN_WITHIN + 1)
        self.carry_out("watcher_silent", name, Resolve("removed"))
        for subject in self._subjects_of(name):
            self.carry_out("signal", subject, Resolve("removed"))

    def _subjects_of(self, name: str) -> list[str]:
        return [
            subject for subject in self.ledger.alerts.standing("signal") if subject.startswith(f"{name}/")
        ]
