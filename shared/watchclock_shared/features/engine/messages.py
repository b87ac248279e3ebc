"""An admin's word on which time was right."""

from dataclasses import dataclass

from watchclock_shared.messages.question import Command


@dataclass
class SettleClock(Command):
    """Answers the timer's `ClockQuestion`."""

    redate: bool  # the computer's clock is right now, and the times recorded before were wrong
