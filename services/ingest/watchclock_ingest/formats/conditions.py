"""How long a condition's texts may be, whichever sort of watcher it comes from."""

from .fields import text

LONGEST_KEY = 500
LONGEST_TITLE = 200
LONGEST_DETAIL = 1000


def prose(value: object, longest: int) -> str:
    if isinstance(value, str):
        # Cut here, since `text` would end a long one with a digest, which only a name needs.
        value = value.strip()[:longest]
    return text(value, longest)
