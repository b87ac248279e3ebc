"""Contact ID, the codes in which alarm panels report. In 1130, 1 is the qualifier and 130 the event."""

from .common import code_in

_RESTORE = 3  # the other qualifiers are 1 for a new event, and 6 for one that still stands
EVENTS: dict[str, tuple[int, ...]] = {
    # 118 is only a near alarm. 162 is carbon monoxide, which also means that everyone must leave.
    "fire": (110, 111, 112, 113, 114, 115, 116, 117, 162),
    # 100 and 101 are calls for medical help.
    "panic": (100, 101, 120, 121, 122, 123, 124, 125, 129),
    # 138 is only a near alarm, 140 is an alarm of no stated sort, and 423 is a forced door.
    "intrusion": (130, 131, 132, 133, 134, 135, 136, 139, 140, 146, 423),
    "tamper": (137, 144, 145, 316, 341, 383),
    # A manual and a periodic test report.
    "heartbeat": (601, 602),
}
_KINDS = {event: kind for kind, events in EVENTS.items() for event in events}


def kind_of(code: str) -> str | None:
    """The kind of alarm that a code stands for, with or without its qualifier.

    None for arming, a low battery and the like.
    """
    number = code_in(code)
    return None if number is None or number > 9999 else _KINDS.get(number % 1000)


def is_restore(code: str) -> bool:
    number = code_in(code)
    return number is not None and number // 1000 == _RESTORE
