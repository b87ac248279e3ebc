"""The one way in which a checkpoint is added, whether by its form, the guided start, a press or an import."""

from collections.abc import Mapping

from watchclock_shared.site.examples import ids_taken

from .draft import Draft
from .ids import id_from_name

THRESHOLDS = {
    **{f"{minutes}m": f"{minutes} minutes" for minutes in (10, 15, 30, 45, 60, 90)},
    **{f"{hours}h": f"{hours} hours" for hours in (2, 3, 4, 6, 8, 12, 24)},
}
"""Those that are offered, each with its words."""
ON_ROUTE = "route:"
"""In a list of thresholds, this and a route's id stand for being on that route instead."""


class NewCheckpoints:
    """Adds checkpoints to a draft, and puts checkpoints on routes. Call `finish` at the end.

    It is all one edit, since a checkpoint with no threshold is a mistake until it is on a route.
    """

    def __init__(self, draft: Draft) -> None:
        self._draft = draft
        # History belongs to the id, and a real North Gate must not inherit that of the starter's example.
        self._taken = ids_taken(draft.site)
        self._joining: dict[str, list[str]] = {}

    def add(self, keys: Mapping[str, object]) -> str:
        """Gives its id, which is made from its name unless `keys` has one."""
        new_id = str(keys.get("id") or id_from_name(str(keys["name"]), self._taken))
        self._taken.add(new_id)
        self._draft.add("checkpoint", {"id": new_id, **keys})
        return new_id

    def put_on(self, route: str, checkpoint: str) -> None:
        """Makes it that route's last point."""
        self._joining.setdefault(route, []).append(checkpoint)

    def finish(self) -> None:
        for route, points in self._joining.items():
            self._draft.set(
                "route", route, "checkpoints", [*self._draft.site.route[route].checkpoints, *points]
            )
