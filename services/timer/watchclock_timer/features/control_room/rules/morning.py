"""How sites' nights compare."""

from watchclock_shared.features.control_room.link import Night
from watchclock_shared.features.control_room.messages import MorningRow
from watchclock_shared.vocabulary import fold


def worst_first(row: MorningRow) -> tuple[object, ...]:
    """A site that we know nothing of comes first, since anything may have happened there."""
    night = row.night or Night(start=0, end=0)
    return (
        not row.has_joined,
        row.night is not None and row.silent_since is None,
        -(night.rounds_missed + night.lapses_missed),
        night.staffed_seconds - night.asked_seconds,
        -night.open_incidents,
        night.drill != "unanswered",
        -row.unheard_seconds,
        -night.cannot_tell,
        fold(row.name),
    )
