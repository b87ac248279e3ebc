"""Kinds of event that a device has sent, and that nothing does anything about."""

import json
from dataclasses import dataclass

from watchclock_shared.features.devices.messages import Source
from watchclock_shared.features.devices.vendor_kinds import ACCESS_DENIED
from watchclock_shared.site.model import Site
from watchclock_shared.vocabulary import KINDS, fold


@dataclass(frozen=True)
class UnhandledKind:
    device: str
    kind: str
    source: str  # where it first came from
    first_at: int

    @property
    def lines(self) -> str:
        """What to paste to make it an alarm. A JSON string is also a TOML one."""
        return f'[[alarm]]\nkind = {json.dumps(self.kind, ensure_ascii=False)}\ndevice = "{self.device}"'


def unhandled_kinds(sources: list[Source], site: Site) -> list[UnhandledKind]:
    """The newest first. Our own kinds are left out, since motion and the like are logged on purpose."""
    found: dict[tuple[str, str], UnhandledKind] = {}
    for source in sources:
        for kind, first_at in source.kinds.items():
            earlier = found.get((source.device, fold(kind)))
            if not _is_handled(kind, source, site) and (earlier is None or first_at < earlier.first_at):
                found[source.device, fold(kind)] = UnhandledKind(source.device, kind, source.source, first_at)
    return sorted(found.values(), key=lambda each: -each.first_at)


def _is_handled(kind: str, source: Source, site: Site) -> bool:
    if kind in KINDS or kind == ACCESS_DENIED or source.device not in site.device:
        return True
    points = site.checkpoints_at.get((source.device, fold(source.source)), [])
    alarms = [
        alarm
        for alarm in site.alarms
        if alarm.device in (None, source.device)
        and fold(alarm.source or source.source) == fold(source.source)
    ]
    handled = [*(each for point in points for each in point.listens_to), *(alarm.kind for alarm in alarms)]
    return fold(kind) in map(fold, handled)
