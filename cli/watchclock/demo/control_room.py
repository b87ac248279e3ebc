"""`watchclock demo --control-room`: a dozen lived-in sites, one of them dead."""

from collections.abc import Callable
from functools import partial

import click

from watchclock.commands.starter import local_zone
from watchclock.options import Options
from watchclock.simulation.rehearsal import Rehearsal
from watchclock_shared.features.control_room.records import Sign, SiteReported, SitesHeard
from watchclock_shared.messages.wire import encode
from watchclock_shared.site.load import load_site
from watchclock_shared.site.model import Site
from watchclock_shared.site.tables import new_token
from watchclock_shared.time.clock import wall_time
from watchclock_shared.time.durations import HOUR, MINUTE, SECOND

from .firm import StandIn, a_dozen_sites, keep_reporting

_SIGNS_EVERY = 30 * SECOND


def prepare_control_room(options: Options) -> Callable[[], None]:
    """Writes its site file and its last hours. Gives what then keeps its sites alive."""
    now = wall_time()
    sites = a_dozen_sites(now)
    url = options.url(options.web_port)
    settings = (
        f'[site]\nid = "demo"\nname = "Control room (demo)"\ntimezone = "{local_zone()}"\nurl = "{url}"\n'
    )
    watched = (
        f'\n[[watched_site]]\nid = "{each.id}"\nname = "{each.name}"\ntoken = "{new_token()}"\n'
        for each in sites
    )
    options.config.write_text(settings + "".join(watched))
    room = load_site(options.config)
    _live_some_hours(room, options, sites, now)
    ingest = options.url(options.ingest_port)
    alive = {
        f"{ingest}/sites/{room.watched_site[each.id].token}": each for each in sites if not each.dead_since
    }
    return partial(_run, alive, room)


def _live_some_hours(room: Site, options: Options, sites: list[StandIn], now: int) -> None:
    start = now - 4 * HOUR
    rehearsal = Rehearsal(room, options.data, start)
    for at in range(start, now + 1, _SIGNS_EVERY):
        alive = [each for each in sites if at <= (each.dead_since or now)]
        rehearsal.hear(at, SitesHeard({each.id: Sign(0, 0) for each in alive}))
        for site in alive if (at - start) % (10 * MINUTE) == 0 else ():
            news = site.news(room.zone, at)
            site.cursor = news.cursor
            rehearsal.hear(at, SiteReported(site.id, encode(news).decode()))
    # A little past now, so that the moment in which the real services start is not blind.
    rehearsal.pulse(wall_time() + 3 * SECOND)
    rehearsal.close()


def _run(sites: dict[str, StandIn], room: Site) -> None:
    click.echo("  A dead site: Riverside Depot has not been heard for three quarters of an hour.")
    click.echo(
        "  A fall: one is reported at Maple Court in a few seconds. Acknowledge it, and the site confirms."
    )
    click.echo("  Morning has each site's last night, worst first.")
    keep_reporting(sites, room.zone)
