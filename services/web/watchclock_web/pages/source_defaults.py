"""What sort of checkpoint a source should become, going by the kinds of event that it has sent."""

import re
from dataclasses import dataclass

from watchclock_shared.features.devices.messages import Source
from watchclock_shared.features.devices.vendor_kinds import ACCESS_DENIED
from watchclock_shared.vocabulary import ALARM_KINDS, KINDS, fold

# A checkpoint would turn these into visits, and then they would raise no alarm.
_NEVER_VISITS = ("fall", "fire", "panic", "tamper", "video_loss", "gas", "carbon_monoxide", "water_leak")
# What a door says of itself, or of a badge that it refused. Nobody in particular need have been there.
_DOOR_EVENT = re.compile(rf"{ACCESS_DENIED}|accesscontrol|door(?!_?bell)")


@dataclass(frozen=True)
class Defaults:
    """The keys of a new checkpoint. With no `kind`, it counts those that its rule does."""

    counts: str  # in words, for whoever is about to agree to it
    is_post: bool = False
    kind: str | None = None

    @property
    def threshold(self) -> str:
        return "10m" if self.is_post else "60m"


def kinds_sent(source: Source) -> list[str]:
    """In the order in which each first came. A source stored by an older release knows only its last."""
    return list(dict.fromkeys([*source.kinds, source.kind]))


def is_pressed(source: Source) -> bool:
    return not {"input", "access"}.isdisjoint(kinds_sent(source))


def defaults_for(source: Source) -> Defaults | None:
    """They count the best proof of a person that it has given. None if nothing could be a visit."""
    kinds = kinds_sent(source)
    if is_pressed(source):
        return Defaults("A press or a badge will count.")
    if "person" in kinds:
        return Defaults("A person who is seen here will count.", is_post=True)
    if any(_DOOR_EVENT.search(fold(kind)) for kind in kinds):
        return Defaults("A badge or a press will count. The door's own events will not.")
    possible = [kind for kind in kinds if kind not in _NEVER_VISITS]
    if not possible:
        return None
    # One of ours before a brand's own, and one that is only logged before one that is an alarm.
    kind = min(possible, key=lambda each: (each not in KINDS, each in ALARM_KINDS))
    if kind in ALARM_KINDS:
        return Defaults("Its alarms of this kind will be visits, and no longer alarms.", kind=kind)
    return Defaults("Each event of this kind will count, whoever or whatever causes it.", kind=kind)
