"""What a numbered event means. The tables are in `contact_id.py` and `hikvision_access.py`."""

from typing import NamedTuple


class Meaning(NamedTuple):
    kind: str
    active: bool = True


def code_in(spelled: str) -> int | None:
    """None for anything but a short whole number."""
    return int(spelled) if spelled.isascii() and spelled.isdigit() and len(spelled) < 10 else None
