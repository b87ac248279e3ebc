"""Draws the regions of a page that are kept live, from the macros in the live_*.html templates."""

from typing import Any

from jinja2 import Environment
from markupsafe import Markup

from watchclock_shared.features import TRAITS
from watchclock_shared.features.alerts.messages import Critical
from watchclock_shared.features.checkpoints.messages import CheckpointView
from watchclock_shared.features.devices.messages import DeviceView
from watchclock_shared.features.shifts.messages import Staff
from watchclock_shared.features.wall.messages import Board, Overview
from watchclock_shared.messages.alerts import Alert
from watchclock_shared.site.model import Site
from watchclock_shared.vocabulary import Role

from .alert_now import AlertNow
from .banners import Banner
from .display import Axis
from .route_layout import details
from .screens import Wall
from .short_names import families

Parts = dict[str, Markup]
"""The HTML of each part of one region, by its key, in order."""
Regions = dict[str, Parts]
"""Each region, by the name in its `data-region`."""
_DEVICES_SHOWN = 12


def draw_frame(
    jinja: Environment, banners: list[Banner], critical: Critical, own_alert: str | None
) -> Regions:
    """What every page has. An alert's own page needs no bar to lead to it."""
    macros = _macros(jinja, "live_frame.html")
    alarms = [alert for alert in critical.newest if alert.id != own_alert or critical.count > 1]
    return {
        "alarms": {alert.id: macros.alarm(alert, critical.count) for alert in alarms},
        "banners": {banner.key: macros.banner(banner) for banner in banners},
    }


def draw_alert(jinja: Environment, alert: AlertNow, site: Site, role: Role) -> Regions:
    macros = _macros(jinja, "live_story.html")
    story = alert.story
    is_about_checkpoint = TRAITS[story.alert.rule].about_checkpoint
    names = {point.id: point.label for point in site.checkpoints} if is_about_checkpoint else {}
    panels = {"story": macros.what_happened(story, site, names)}
    if story.lapse:
        panels["evidence"] = macros.evidence_panel(story, site, names, role)
    if story.round:
        panels = {"round": macros.round_panel(story.round, role)} | panels
    if story.alert.picture:
        panels["picture"] = macros.picture_panel(story.alert, alert.has_picture)
    return {"alert": {"card": macros.card(story, alert.mutes, role)}, "panels": panels}


def draw_wall(
    jinja: Environment, board: Board, devices: list[DeviceView], staff: Staff, site: Site, role: Role
) -> Regions:
    blind = any(device.silent for device in devices) or board.states.get("cannot_tell", 0) > 0
    blind = blind or any(stop.blind for card in board.routes.cards for stop in card.stops)
    configured = bool(site.checkpoints or site.watchers or site.devices)
    alerts = _alerts_column(_macros(jinja, "live_alerts.html"), board, role, blind, configured)
    alerts["prompts"] = _welfare_prompts(_macros(jinja, "live_welfare.html"), board, role)
    people = _macros(jinja, "live_people.html")
    alerts["duty"] = {"duty": people.on_duty(staff, board.now, role)} if staff.in_use else {}
    return alerts | _checkpoints_column(_macros(jinja, "live_points.html"), board, devices, staff, role)


def draw_routes(jinja: Environment, board: Board, staff: Staff, wall: Wall, role: Role) -> Regions:
    macros = _macros(jinja, "live_routes.html")
    routes = board.routes
    chosen = details(routes.cards, wall, beside_checkpoints=bool(board.checkpoints))
    cards = {
        card.id: macros.route(card, detail, role, staff, is_only_route_asked_for=bool(wall.route))
        for card, detail in zip(routes.cards, chosen, strict=True)
    }
    foot = {}
    if routes.left_out:
        foot["left-out"] = macros.left_out(routes)
    if routes.just_opened_at:
        foot["opened"] = macros.just_opened(routes.just_opened_at)
    return {"routes": cards, "routes-foot": foot}


def _alerts_column(macros: Any, board: Board, role: Role, blind: bool, configured: bool) -> Regions:
    def lines(alerts: list[Alert]) -> Parts:
        return {alert.id: macros.line(alert, board.mutes, role) for alert in alerts}

    waiting = {alert.id: macros.card(alert, board.mutes, role) for alert in board.waiting}
    waiting["rest"] = macros.needs_rest(board, blind, configured)
    unseen_head = {"head": macros.unseen_head(board, role)} if board.unseen else {}
    return {
        "needs-head": {"head": macros.needs_head(board, role)},
        "needs": waiting,
        "handled": lines(board.handled),
        "unseen": unseen_head | lines(board.unseen),
        "acked-head": {"head": macros.acked_head(board)} if board.acked else {},
        "acked": lines(board.acked),
    }


def _welfare_prompts(macros: Any, board: Board, role: Role) -> Parts:
    rows = [*board.checkpoints, *(board.overview.posts_and_mutes if board.overview else ())]
    due_soon = [point for point in rows if point.kind.is_a_check_call and point.state == "due_soon"]
    return {point.id: macros.prompt(point, role) for point in due_soon}


def _checkpoints_column(
    macros: Any, board: Board, devices: list[DeviceView], staff: Staff, role: Role
) -> Regions:
    axis = Axis.covering(board.since, board.now)
    overview = board.overview or Overview(areas=[], areas_left_out=0, posts_and_mutes=[])

    def rows(checkpoints: list[CheckpointView]) -> Parts:
        return {
            each.id: macros.point(each, board.strips.get(each.id), axis, board.now, role, staff)
            for each in checkpoints
        }

    areas = {}
    for place, area in enumerate(overview.areas):
        grouped = families(tuple(mark.name for mark in area.marks), area.name)
        areas[str(place)] = macros.area(place, area, grouped, alone=len(overview.areas) == 1)
    return {
        "points-head": {"head": macros.points_head(board, axis)} if board.checkpoints else {},
        "points": rows(board.checkpoints),
        "areas": areas,
        "posts": rows(overview.posts_and_mutes),
        "points-foot": {"foot": macros.points_foot(board)} if board.checkpoints else {},
        "jobs": rows(board.jobs),
        "jobs-foot": {"foot": macros.jobs_foot(board)} if board.job_count > len(board.jobs) else {},
        "watchers": {watcher.id: macros.watcher(watcher) for watcher in board.watchers},
        "devices": {device.id: macros.device(device) for device in devices[:_DEVICES_SHOWN]},
    }


def _macros(jinja: Environment, template: str) -> Any:
    return jinja.get_template(template).module


def changes_since(sent: Regions, regions: Regions) -> dict[str, list[tuple[str, Markup | None]]]:
    """Each region that differs, as all of its keys in order. A part that the screen already has is None."""
    changes = {}
    for name, parts in regions.items():
        before = sent.get(name, {})
        # Compared as lists, because a new order is a change too.
        if name not in sent or list(parts.items()) != list(before.items()):
            changes[name] = [(key, None if before.get(key) == html else html) for key, html in parts.items()]
    return changes
