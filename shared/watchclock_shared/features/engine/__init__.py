"""What the timer's engine tells of itself: that the computer's clock is wrong, or that a rule has failed."""

from watchclock_shared.feature import Feature, Traits
from watchclock_shared.messages.records import ClockStep, Downtime
from watchclock_shared.text.language import later

from .alerts import AboutClock, ClockWrong, RuleFailed

FEATURE = Feature(
    particulars=[AboutClock],
    rules={
        "clock_wrong": Traits(
            label=later("Computer's clock"),
            subject="site",
            opens_when="This computer's clock is known to be wrong.",
            ends_as="`corrected`",
            guard_stops_escalation=True,
        ),
        "rule_failed": Traits(
            label=later("Fault in Watchclock"),
            subject="the part that failed",
            opens_when="One of Watchclock's own rules raises an error.",
            ends_as="`corrected`",
            severity="critical",
        ),
    },
    facts=[RuleFailed, ClockWrong],
    records=[Downtime, ClockStep],
    deeds={
        "redated": later("said that the clock is right now, and had been out by {duration}"),
        "kept_times": later("said that time had really passed when the clock jumped"),
    },
)
