"""One alert's page, with its whole story, kept live."""

from dataclasses import dataclass
from urllib.parse import urlencode

from flask import Blueprint, request
from jinja2 import Environment

from watchclock_shared.errors import Refusal
from watchclock_shared.features import TRAITS
from watchclock_shared.features.checkpoints.messages import AskMutes
from watchclock_shared.features.devices.messages import DeviceView
from watchclock_shared.features.history.messages import AskStory, Story
from watchclock_shared.features.rounds.messages import mute_key
from watchclock_shared.messages.alerts import for_reader
from watchclock_shared.messages.evidence import Mute
from watchclock_shared.site.model import Site
from watchclock_shared.vocabulary import Role
from watchclock_web.core.access.roles import needs
from watchclock_web.core.context import ask, context
from watchclock_web.core.live.frame import render_live
from watchclock_web.core.live.live import Content, LivePage, Regions, macros_of
from watchclock_web.core.photographs import PictureFiles
from watchclock_web.core.service import Web, ask_service

alert_page = Blueprint("alert", __name__)


@dataclass(frozen=True)
class AlertPage(Content):
    alert: str

    def in_url(self) -> str:
        return urlencode({"alert": self.alert})

    def ask(self, web: Web, pictures: PictureFiles) -> "AlertNow | None":
        try:
            return ask_alert_now(web, pictures, self.alert)
        except Refusal as refusal:
            if refusal.status == 404:
                return None  # the page of an alert that has been pruned goes stale, and no other does
            raise

    def draw(
        self, jinja: Environment, answer: "AlertNow", site: Site, devices: list[DeviceView], role: Role
    ) -> Regions:
        return _draw_alert(jinja, answer, site, role)

    def own_alert(self) -> str:
        return self.alert


LIVE_PAGE = LivePage("alert", lambda: AlertPage(request.args["alert"]))


@dataclass(frozen=True)
class AlertNow:
    story: Story
    mutes: dict[str, Mute]  # the one in force on its checkpoint or route, if there is one
    has_picture: bool


def ask_alert_now(web: Web, pictures: PictureFiles, alert_id: str) -> AlertNow:
    story = ask_service(web, AskStory(alert_id))
    alert = story.alert
    key = mute_key(alert)
    mutes = ask_service(web, AskMutes([key])) if key else {}
    return AlertNow(story, mutes, has_picture=bool(alert.picture) and pictures.exists(alert.picture))


def _draw_alert(jinja: Environment, alert: AlertNow, site: Site, role: Role) -> Regions:
    macros = macros_of(jinja, "live_story.html")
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


@alert_page.get("/alerts/<alert>")
@needs("viewer")
def story(alert: str) -> str:
    title = for_reader(ask(AskStory(alert)).alert, context().site.zone, context().now()).title
    return render_live("alert.html", AlertPage(alert), title=title)
