"""What the engine itself brings, in the shape of a feature."""

from collections.abc import Iterable

from .alerts import FLAPPING, flapping_subject
from .clock.timekeeper import settle_clock
from .decisions import Open, Resolve, Wait, flapping_ending
from .feature import Feature
from .ledger.actions import ActionStore, AnswerStore
from .ledger.alerts import AlertStore
from .ledger.events import EventStore
from .ledger.faults import FailingSteps, LastingDoubts, SetAsideStore
from .ledger.feed import FeedStore
from .ledger.ledger import Heads
from .ledger.stretches import StretchStore
from .monitor import Monitor


class Flapping(Monitor):
    """Ends the alert for a fault that kept coming back, which its own monitor cannot do."""

    name = FLAPPING

    def subjects(self) -> Iterable[str]:
        return [flapping_subject(alert) for alert in self.ledger.alerts.all_standing() if alert.flapping]

    def judge(self, subject: str) -> None:
        rule, _, alert_subject = subject.partition(" ")
        alert = self.ledger.alerts.standing(rule).get(alert_subject)
        if not (alert and alert.flapping):
            return
        decision = flapping_ending(alert, self.context.listening_since(alert.opened_at), self.context.now)
        self.carry_out(alert.rule, subject if isinstance(decision, Wait) else alert.subject, decision)
        if isinstance(decision, Resolve) and decision.reason == "superseded" and alert.facts:
            since = alert.unwell_since or alert.since
            lasting = Open(alert.facts, since, alert.severity, merges_until=alert.merges_until)
            self.carry_out(alert.rule, alert.subject, lasting)


ENGINE = Feature(
    stores=[
        Heads,
        EventStore,
        StretchStore,
        AlertStore,
        FeedStore,
        ActionStore,
        AnswerStore,
        SetAsideStore,
        FailingSteps,
        LastingDoubts,
    ],
    monitors=[Flapping],
    commands=[settle_clock],
)
