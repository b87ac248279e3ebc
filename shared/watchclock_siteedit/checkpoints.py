"""The one way in which a checkpoint is added, whoever adds it, and making an id from a name."""

import hashlib
import re
import unicodedata
from collections.abc import Container, Mapping

from watchclock_shared.site.examples import ids_taken

from .draft import Draft

THRESHOLDS = {
    **{f"{minutes}m": f"{minutes} minutes" for minutes in (10, 15, 30, 45, 60, 90)},
    **{f"{hours}h": f"{hours} hours" for hours in (2, 3, 4, 6, 8, 12, 24)},
}
"""Those that are offered, each with its words."""
ON_ROUTE = "route:"
"""In a list of thresholds, this and a route's id stand for being on that route instead."""

# An id may have 64 characters. The rest is room for a digest and a number.
LONGEST_STEM = 48


class NewCheckpoints:
    """Adds checkpoints to a draft, and puts checkpoints on routes. Call `finish` at the end.

    It is all one edit, since a checkpoint with no threshold is a mistake until it is on a route.
    """

    def __init__(self, draft: Draft) -> None:
        self._draft = draft
        # History belongs to the id, and a real North Gate must not inherit that of the starter's example.
        self._taken = ids_taken(draft.site)
        self._joining: dict[str, list[str]] = {}
        self._leaving: set[tuple[str, str]] = set()

    def add(self, keys: Mapping[str, object]) -> str:
        """Gives its id, which is made from its name unless `keys` has one."""
        new_id = str(keys.get("id") or id_from_name(str(keys["name"]), self._taken))
        self._taken.add(new_id)
        self._draft.add("checkpoint", {"id": new_id, **keys})
        return new_id

    def put_on(self, route: str, checkpoint: str) -> None:
        """Makes it that route's last point."""
        self._joining.setdefault(route, []).append(checkpoint)

    def take_off(self, route: str, checkpoint: str) -> None:
        self._leaving.add((route, checkpoint))
        self._joining.setdefault(route, [])

    def finish(self) -> None:
        for route, joining in self._joining.items():
            present = self._draft.site.route[route].checkpoints
            staying = [point for point in present if (route, point) not in self._leaving]
            self._draft.set("route", route, "checkpoints", [*staying, *joining])


def id_from_name(name: str, taken: Container[str]) -> str:
    """A valid id that is not in `taken`: "Café Door" gives `cafe-door`, and then `cafe-door-2`."""
    return first_free(_stem(name), taken)


def first_free(stem: str, taken: Container[str]) -> str:
    """The stem itself, or the stem with the lowest number after it that is not taken."""
    candidate = stem
    number = 1
    while candidate in taken:
        number += 1
        candidate = f"{stem}-{number}"
    return candidate


def _stem(name: str) -> str:
    # Decomposing parts a letter from its accent, so that the letter can be kept.
    folded = unicodedata.normalize("NFKD", " ".join(name.split())).casefold()
    plain = re.sub("[\u0300-\u036f'\u2019]", "", folded)
    stem = "-".join(re.findall("[a-z0-9]+", plain))
    loses_letters = any(character.isalnum() and not character.isascii() for character in plain)
    if stem and len(stem) <= LONGEST_STEM and not loses_letters:
        return stem
    # History belongs to the id. The digest keeps "北门 1" and "南门 1" apart, whichever comes first.
    digest = hashlib.sha256(folded.encode(errors="replace")).hexdigest()[:6]
    return f"{stem[:LONGEST_STEM].rstrip('-')}-{digest}".lstrip("-")
