"""What depends on an entry, what would become of each, and the one edit that does it all."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from watchclock_shared.features.alarms.site import Alarm
from watchclock_shared.features.checkpoints.site import Checkpoint
from watchclock_shared.features.control_room.site import WatchedSite
from watchclock_shared.features.devices.site import Device
from watchclock_shared.features.phones.tags import new_tag
from watchclock_shared.features.rounds.site import Route
from watchclock_shared.features.sent_reports.site import ScheduledReport
from watchclock_shared.features.uplink.site import ControlRoom
from watchclock_shared.features.watchers.site import Watcher
from watchclock_shared.site.model import Key, Site, Target
from watchclock_shared.site.tables import Table
from watchclock_shared.text.counts import say_some
from watchclock_siteedit.draft import Draft

from .form import name_of

_NAMED = 10


@dataclass
class Removal:
    """All that follows from removing an entry.

    `stranded` are checkpoints that cannot stay as they are without the entry.
    """

    consequences: list[str] = field(default_factory=list)
    stranded: list[Checkpoint] = field(default_factory=list)
    updates: list[tuple[str, str, dict[str, object]]] = field(default_factory=list)
    removals: list[tuple[str, str | int]] = field(default_factory=list)

    def apply(self, draft: Draft) -> None:
        for table, entry_id, values in self.updates:
            draft.update(table, entry_id, values)
        # Alarms are known by their positions, so the last must go first.
        for table, which in reversed(self.removals):
            draft.remove(table, which)

    def say(self, about: Sequence[Any], one: str, many: str) -> None:
        """Adds a consequence, if it is about anything. Each sentence has {} where the names go."""
        if about:
            names = say_some([name_of(each) for each in about], _NAMED)
            self.consequences.append((one if len(about) == 1 else many).format(names))


def plan_removal(site: Site, entry: Table, keep_stranded: bool = True, threshold: object = None) -> Removal:
    """A checkpoint that is kept gets a label in place of its device, or `threshold` in place of its route."""
    plan = Removal()
    match entry:
        case Checkpoint():
            _checkpoints(plan, site, [entry])
            _off_their_routes(plan, site, {entry.id})
        case Device():
            _device(plan, site, entry, keep_stranded)
        case Route():
            _route(plan, site, entry, keep_stranded, threshold)
        case Alarm():
            plan.removals.append(("alarm", site.alarms.index(entry)))
            plan.consequences.append("Its events follow the next alarm that matches, or else the defaults.")
        case Watcher():
            plan.removals.append(("watcher", entry.id))
            plan.consequences.append("Its reports are refused, and its standing alerts end.")
        case WatchedSite():
            _watched_site(plan, site, entry)
        case ControlRoom():
            plan.removals.append(("control_room", entry.id))
            plan.consequences.append(
                "It gets no more alerts, and calls this site silent until it removes it too."
            )
        case Target():
            plan.removals.append(("notify", entry.id))
            plan.consequences.append("Nothing more is pushed there.")
            if len(site.targets) == 1:
                plan.consequences.append("It is the only one, so alerts will reach the screen but no phone.")
        case ScheduledReport():
            plan.removals.append(("report", entry.id))
            plan.consequences.append("No more reports are sent there. Those already sent are kept.")
        case Key():
            plan.removals.append(("key", entry.id))
            plan.consequences.append("Any program that uses it is shut out of the API, the metrics and MQTT.")
    return plan


def _watched_site(plan: Removal, site: Site, watched: WatchedSite) -> None:
    plan.removals.append(("watched_site", watched.id))
    plan.consequences.append("Its reports are refused, and its standing alerts end here.")
    emptied = []
    for target in site.targets:
        if target.sites and watched.id in target.sites:
            if left := [each for each in target.sites if each != watched.id]:
                plan.updates.append(("notify", target.id, {"sites": left}))
            else:
                emptied.append(target)
                plan.removals.append(("notify", target.id))
    plan.say(
        emptied,
        "The target {} hears of no other site, so it is removed too.",
        "These targets hear of no other site, so they are removed too: {}.",
    )


def _checkpoints(plan: Removal, site: Site, points: Sequence[Checkpoint]) -> None:
    going = {point.id for point in points}
    plan.removals += [("checkpoint", point.id) for point in points]
    plan.say(
        points,
        "{} is no longer watched, and any standing alert about it ends.",
        "These are no longer watched, and any standing alerts about them end: {}.",
    )
    plan.say(
        [point for point in points if point.tag],
        "The label at {} stops working.",
        "The labels at these stop working: {}.",
    )
    plan.say(
        [point for point in points if point.token], "Pings for {} are refused.", "Pings are refused: {}."
    )
    _out_of_covers(plan, site, going)


def _off_their_routes(plan: Removal, site: Site, going: set[str]) -> None:
    shortened = []
    emptied = []
    for route in site.routes:
        left = [each for each in route.checkpoints if each not in going]
        if not left:
            emptied.append(route)
            plan.removals.append(("route", route.id))
        elif left != route.checkpoints:
            shortened.append(route)
            plan.updates.append(("route", route.id, {"checkpoints": left}))
    plan.say(
        shortened,
        "The route {} goes on with its other checkpoints.",
        "These routes go on with their other checkpoints: {}.",
    )
    plan.say(
        emptied,
        "The route {} has no other checkpoint, so it is removed too.",
        "These routes have no other checkpoint, so they are removed too: {}.",
    )


def _out_of_covers(plan: Removal, site: Site, going: set[str]) -> None:
    covered = [point for point in site.checkpoints if point.id not in going and going & set(point.covered_by)]
    for point in covered:
        left = [each for each in point.covered_by if each not in going]
        plan.updates.append(("checkpoint", point.id, {"covered_by": left or None}))
    plan.say(
        covered, "{} no longer counts visits made there.", "These no longer count visits made there: {}."
    )
    plan.say(
        [point for point in covered if point.kind.is_a_check_call and going >= set(point.covered_by)],
        "The check call {} is then answered by any scan.",
        "These check calls are then answered by any scan: {}.",
    )


def _device(plan: Removal, site: Site, device: Device, keep_stranded: bool) -> None:
    plan.removals.append(("device", device.id))
    plan.consequences.append("It is no longer heard, and any standing alert about it ends.")
    alarms = {position: alarm for position, alarm in enumerate(site.alarms) if alarm.device == device.id}
    plan.removals += [("alarm", position) for position in alarms]
    plan.say(list(alarms.values()), "Its alarm {} is removed too.", "Its alarms are removed too: {}.")
    unwired: dict[str, object] = {"device": None, "source": None, "kinds": None}
    on_phones = [point for point in site.checkpoints_on[device.id] if point.takes_phones]
    plan.updates += [("checkpoint", point.id, unwired) for point in on_phones]
    plan.say(on_phones, "{} goes on with phones alone.", "These go on with phones alone: {}.")
    plan.stranded = [point for point in site.checkpoints_on[device.id] if not point.takes_phones]
    if keep_stranded:
        plan.updates += [("checkpoint", point.id, unwired | {"tag": new_tag()}) for point in plan.stranded]
    else:
        _checkpoints(plan, site, plan.stranded)
        _off_their_routes(plan, site, {point.id for point in plan.stranded})


def _route(plan: Removal, site: Site, route: Route, keep_stranded: bool, threshold: object) -> None:
    plan.consequences.append("No more of its rounds open, and any standing alert about it ends.")
    points = [site.checkpoint[each] for each in route.checkpoints]
    plan.stranded = [each for each in points if not each.threshold and len(site.routes_through[each.id]) == 1]
    plan.removals.append(("route", route.id))
    if keep_stranded:
        plan.updates += [("checkpoint", point.id, {"threshold": threshold}) for point in plan.stranded]
    else:
        _checkpoints(plan, site, plan.stranded)
