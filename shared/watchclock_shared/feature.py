"""What a feature tells every service of itself: its alerts, records, deeds and checks of the site file."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from .messages.facts import Facts, Particulars, Tally
from .messages.records import Record
from .site.mistakes import Mistake
from .site.tables import Table
from .vocabulary import Reason, Severity

if TYPE_CHECKING:
    from .site.model import Site


@dataclass(frozen=True, kw_only=True)
class Traits:
    """What the product must know of one rule. Code asks this, and keeps no list of rules of its own.

    Each default is the safe answer, so that a new rule errs on the side of telling someone.
    """

    label: str
    """What History calls its alerts."""
    subject: str
    """What its alerts are about. This and the next two are its row in the manual."""
    opens_when: str
    ends_as: str
    severity: Severity = "warning"
    severity_varies: bool = False
    """The site file or the sender may give one of its alerts another severity."""
    guard_stops_escalation: bool = False
    """Otherwise only a supervisor can, as is right for any alert that may be about the guard."""
    about_checkpoint: bool = False
    """Its subject is a checkpoint's id, and that checkpoint's lapses are its evidence."""
    about_device: bool = False
    """Its subject is a device's id, so it belongs in the history of each checkpoint on that device."""
    takes_late_evidence: bool = False
    """A late visit can withdraw its alert even after the alert has resolved."""
    ends_when_acknowledged: bool = False
    """It tells of something that is already over."""
    someone_must_be_found: bool = False
    """Its detail says where he was last, so even a digest gives that."""
    in_clients_log: bool = False
    """It is about guarding the site, or about our being blind to it, so the client's daily log lists it."""
    is_a_test: bool = False
    """Wherever only some alerts are shown, it gives way to real ones of its severity."""
    dangers: tuple[str, ...] = ()
    """How the subjects end of those of its alerts that mean that a person is in danger. "" is all of them."""
    goes_with: str | None = None
    """A target that lists this other rule is told of it too."""
    well_again: Reason = "heard"
    """Why an alert that kept coming back ends at last."""
    is_a_copy: bool = False
    """Its alerts stand for others, whose rule and subject are in their facts' `original_rule` and
    `original_subject`. They escalate and rank as those would."""
    is_undated: bool = False
    """Its sender does not say when the problem began, so `since` is only when we heard of it."""
    banner: bool = False
    """While its alert stands, every page and guards' phones show it, acknowledged or not."""
    in_ledger: bool = True
    """Otherwise it is only a push, which the notifier makes up when the timer cannot."""

    def rank(self, subject: str) -> int:
        """Among alerts of one severity, the lowest comes first: danger, what may be, the rest, and tests."""
        if self.dangers:
            return 0 if subject.endswith(self.dangers) else 1
        return 3 if self.is_a_test else 2


@dataclass(frozen=True, kw_only=True)
class Feature:
    """Plain data. `features/__init__.py` lists them all, and makes the product's catalogues from them."""

    rules: Mapping[str, Traits] = field(default_factory=dict)
    """Its sorts of alert, by the name that users know."""
    facts: Sequence[type[Facts]] = ()
    """What those alerts know, and so what they say."""
    records: Sequence[type[Record]] = ()
    """What ingest tells the timer for it."""
    tallies: Sequence[type[Tally]] = ()
    """What it counts for History and the report."""
    deeds: Mapping[str, str] = field(default_factory=dict)
    """What History says after a person's name, by the kind of action. It may hold `{duration}`."""
    particulars: Sequence[type[Particulars]] = ()
    """What those deeds keep, where a name and what the person typed are not enough."""
    checks: Mapping[type[Table], Callable[[Any, "Site"], Iterable[Mistake]]] = field(default_factory=dict)
    """By table of the site file, what finds the mistakes that one key alone does not show."""
