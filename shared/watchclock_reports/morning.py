"""A control room's morning view as a CSV."""

from collections.abc import Callable
from zoneinfo import ZoneInfo

from watchclock_shared.features.control_room.messages import Morning, MorningRow

from .csv_table import Value, flag, plain_table, site_time

_OF_THE_NIGHT = (
    "rounds",
    "rounds_done",
    "rounds_missed",
    "lapses_missed",
    "cannot_tell",
    "asked_seconds",
    "staffed_seconds",
    "open_incidents",
    "drill",
)


def render_morning_csv(morning: Morning) -> bytes:
    """A site that has said nothing of the night has empty cells, and not zeros."""

    def of_the_night(field: str) -> Callable[[MorningRow], Value]:
        return lambda row: getattr(row.night, field, None)

    columns: dict[str, Callable[[MorningRow], Value]] = {
        "site": lambda row: row.id,
        "name": lambda row: row.name,
        **{field: of_the_night(field) for field in _OF_THE_NIGHT},
        "unheard_seconds": lambda row: row.unheard_seconds,
        "silent": lambda row: flag(row.silent_since is not None or not row.has_joined),
        "from": lambda row: site_time(row.period[0], ZoneInfo(row.timezone)),
        "to": lambda row: site_time(row.period[1], ZoneInfo(row.timezone)),
        "timezone": lambda row: row.timezone,
    }
    return plain_table(morning.rows, columns)
