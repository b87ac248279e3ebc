"""The sites on a control room's wall."""

from jinja2 import Environment

from watchclock_shared.features.control_room.messages import AskSiteBoard, SiteBoard
from watchclock_web.core.live.live import Regions, macros_of
from watchclock_web.core.service import Web, ask_service
from watchclock_web.features.wall.screen import WallSection


def _ask(web: Web, find: str | None) -> SiteBoard | None:
    return ask_service(web, AskSiteBoard(find)) if web.host.site.watched_sites else None


def _draw(jinja: Environment, board: SiteBoard | None) -> Regions:
    if board is None:
        return {"sites-head": {}, "sites": {}, "site-marks": {}}
    macros = macros_of(jinja, "live_sites.html")
    marks = {"marks": macros.marks(board)} if board.marks else {}
    return {
        "sites-head": {"head": macros.head(board)},
        "sites": {site.id: macros.row(site, board.now) for site in board.rows},
        "site-marks": marks,
    }


def _is_blind(board: SiteBoard) -> bool:
    return "silent" in board.states or "yet_to_join" in board.states


SITES = WallSection("wall_sites.html", _ask, _draw, is_blind=_is_blind)
