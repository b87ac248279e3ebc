"""Tells a finger that landed twice from a person who meant it twice.

A command's id only catches one request that is delivered again. A second tap is a new request.
"""

from watchclock_shared.messages.alerts import AlertResponse
from watchclock_shared.messages.evidence import Mute
from watchclock_shared.messages.question import Command
from watchclock_shared.time.durations import SECOND

DOUBLE_TAP = 2 * SECOND


def same_author(earlier: AlertResponse | Mute, command: Command) -> bool:
    return (earlier.author_id, earlier.author) == (command.author_id, command.author)


def just_now(at: int, now: int) -> bool:
    return now - at < DOUBLE_TAP
