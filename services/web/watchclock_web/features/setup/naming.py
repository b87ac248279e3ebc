"""Which sources have no checkpoint yet, and the edit of the site file that gives one to a source."""

from dataclasses import dataclass

from watchclock_shared.errors import Refusal
from watchclock_shared.features.checkpoints.site import Checkpoint
from watchclock_shared.features.devices.messages import Source
from watchclock_shared.site.model import Site
from watchclock_shared.vocabulary import fold
from watchclock_siteedit.checkpoints import ON_ROUTE, THRESHOLDS, NewCheckpoints
from watchclock_siteedit.draft import Draft

from .sources import Defaults, defaults_for, is_pressed, kinds_sent

LONGEST_NAME = 200


@dataclass(frozen=True)
class Unnamed:
    source: Source
    defaults: Defaults

    @property
    def is_button(self) -> bool:
        return "input" in kinds_sent(self.source)

    @property
    def news_at(self) -> int:
        """A press brings a button back to the top. A camera sees things all day, and would bury it."""
        if is_pressed(self.source):
            return self.source.last_at
        return min(self.source.kinds.values(), default=self.source.last_at)


@dataclass(frozen=True, kw_only=True)
class Naming:
    """What an admin has asked for: a new checkpoint with this `name`, or the `existing` one with that id."""

    device: str
    source: str
    name: str
    existing: str
    watch: str


class AlreadyNamed(Exception):
    """A second tap, or another admin, got there first."""

    def __init__(self, point: Checkpoint) -> None:
        self.point = point


def unnamed_sources(sources: list[Source], site: Site) -> list[Unnamed]:
    """Those that could be checkpoints and are not, the newest first."""
    unnamed = [
        Unnamed(source, defaults)
        for source in sources
        if source.device in site.device
        and (source.device, fold(source.source)) not in site.checkpoints_at
        and not _is_alarm_button(source.device, source.source, site)
        and (defaults := defaults_for(source))
    ]
    return sorted(unnamed, key=lambda each: -each.news_at)


def waiting_for_a_source(sources: list[Source], site: Site) -> list[Checkpoint]:
    """Places with only a tag, or whose source was never heard. No slip can then unhook a working button."""
    heard = {(source.device, fold(source.source)) for source in sources}
    return [
        point
        for point in site.checkpoints
        if point.kind.is_a_place and heard.isdisjoint((point.device, each) for each in point.sources)
    ]


def usual_watch(defaults: Defaults, site: Site, last_chosen: str) -> str:
    """Someone who walks a route names its buttons one after another, so their last choice is kept."""
    if defaults.is_post:
        return defaults.threshold
    if last_chosen in THRESHOLDS or last_chosen.removeprefix(ON_ROUTE) in site.route:
        return last_chosen
    has_only_rounds = not any(point.threshold for point in site.checkpoints if point.kind.is_walked_to)
    if len(site.routes) == 1 and has_only_rounds:
        return ON_ROUTE + site.routes[0].id
    return defaults.threshold


def name_source(naming: Naming, sources: list[Source], draft: Draft) -> None:
    """Gives a source a checkpoint, by the file as it is now, so that whoever comes second changes nothing."""
    site = draft.site
    place = (naming.device, fold(naming.source))
    if points := site.checkpoints_at.get(place):
        raise AlreadyNamed(points[0])
    for unnamed in unnamed_sources(sources, site):
        if (unnamed.source.device, fold(unnamed.source.source)) == place:
            break
    else:
        raise Refusal("That source is no longer one that can be named. Press its button again", 409)
    if point := _existing_checkpoint(naming, sources, site):
        _attach(unnamed, point, draft)
    else:
        _add(unnamed, naming, draft)


def make_panic_button(naming: Naming, draft: Draft) -> None:
    """Has each press of a button raise a critical alert, for the many that send only a plain press."""
    site = draft.site
    if naming.device not in site.device or not naming.source:
        raise Refusal("That source is no longer one that can be named. Press its button again", 409)
    if points := site.checkpoints_at.get((naming.device, fold(naming.source))):
        raise AlreadyNamed(points[0])
    if not _is_alarm_button(naming.device, naming.source, site):
        title = f"Panic alarm at {naming.name}"[:LONGEST_NAME] if naming.name else "Panic alarm"
        place = {"device": naming.device, "source": naming.source}
        draft.add("alarm", {"kind": "input", **place, "title": title, "severity": "critical"})


def _is_alarm_button(device: str, source: str, site: Site) -> bool:
    return any(
        (alarm.kind, alarm.device, fold(alarm.source or "")) == ("input", device, fold(source))
        for alarm in site.alarms
    )


def _existing_checkpoint(naming: Naming, sources: list[Source], site: Site) -> Checkpoint | None:
    """The one that was chosen, or whose name was typed. None if the name is a new one."""
    waiting = {point.id: point for point in waiting_for_a_source(sources, site)}
    if naming.existing:
        if naming.existing not in waiting:
            raise Refusal("That checkpoint has just been given another source, or removed", 409, "existing")
        return waiting[naming.existing]
    if not naming.name:
        raise Refusal("Type a name for the place, such as North Gate", 400, "name")
    if len(naming.name) > LONGEST_NAME:
        raise Refusal(f"A name can have up to {LONGEST_NAME} characters", 400, "name")
    namesakes = [point for point in site.checkpoints if fold(point.own_name) == fold(naming.name)]
    if not namesakes:
        return None
    if not any(point.id in waiting for point in namesakes):
        raise Refusal("A checkpoint that is in use has that name. Type another", 409, "name")
    if len(namesakes) > 1:
        raise Refusal("Several checkpoints have that name. Choose one from the list", 409, "name")
    return namesakes[0]


def _attach(unnamed: Unnamed, point: Checkpoint, draft: Draft) -> None:
    """Wires a checkpoint to a source.

    It keeps its id, tag, threshold and routes. Its kinds change only if nothing sent would count.
    """
    source = unnamed.source
    keys: dict[str, object] = {"device": source.device, "source": source.source}
    if set(map(fold, point.listens_to)).isdisjoint(map(fold, kinds_sent(source))):
        kind = "person" if unnamed.defaults.is_post else unnamed.defaults.kind
        keys["kinds"] = [kind] if kind else None
    draft.update("checkpoint", point.id, keys)


def _add(unnamed: Unnamed, naming: Naming, draft: Draft) -> None:
    site = draft.site
    defaults = unnamed.defaults
    keys: dict[str, object] = {
        "name": naming.name,
        "device": unnamed.source.device,
        "source": unnamed.source.source,
    }
    if defaults.kind:
        keys["kinds"] = [defaults.kind]
    watch = naming.watch or defaults.threshold
    route = None if watch in THRESHOLDS else site.route.get(watch.removeprefix(ON_ROUTE))
    if watch in THRESHOLDS:
        keys["threshold"] = watch
    elif route is None:
        raise Refusal("That route is no longer there. Choose again", 409, "watch")
    if defaults.is_post and watch in THRESHOLDS:
        keys["rule"] = "post"
    elif defaults.is_post:
        keys["kinds"] = ["person"]  # a place on a round is passed, and not manned
    new = NewCheckpoints(draft)
    checkpoint_id = new.add(keys)
    if route:
        new.put_on(route.id, checkpoint_id)
    new.finish()
