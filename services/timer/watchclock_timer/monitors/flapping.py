"""Alerts for faults that keep coming back."""

from collections.abc import Iterable

from ..alerts import FLAPPING, flapping_subject
from ..rules.decisions import Wait
from ..rules.flapping import ending
from .base import Monitor


class Flapping(Monitor):
    """Ends such an alert once all has been well for long enough. Its own monitor cannot end it."""

    name = FLAPPING

    def subjects(self) -> Iterable[str]:
        return [flapping_subject(alert) for alert in self.ledger.alerts.all_standing() if alert.flapping]

    def judge(self, subject: str) -> None:
        rule, _, alert_subject = subject.partition(" ")
        alert = self.ledger.alerts.standing(rule).get(alert_subject)
        if alert and alert.flapping:
            decision = ending(alert, self.context.now)
            self.carry_out(alert.rule, subject if isinstance(decision, Wait) else alert.subject, decision)
