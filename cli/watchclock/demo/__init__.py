"""`watchclock demo`: a lived-in site in a temporary folder."""

import threading
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from string import Template
from tempfile import TemporaryDirectory
from zoneinfo import ZoneInfo

import click

from watchclock.commands.starter import local_zone
from watchclock.options import Options
from watchclock.runtime.stack import run_until_stopped
from watchclock_shared.features.people.messages import SetRoster
from watchclock_shared.site.load import load_site
from watchclock_shared.site.model import Site
from watchclock_shared.site.tables import new_token
from watchclock_shared.time.clock import wall_time
from watchclock_shared.vocabulary import SERVICES
from watchclock_web.core.accounts.accounts import Accounts
from watchclock_web.core.accounts.database import NO_PASSWORD, hash_password

from .box import Box, start_phone
from .control_room import prepare_control_room
from .guards import duty_around
from .history import live_a_week


def run_demo(real: Options, is_a_control_room: bool) -> None:
    with TemporaryDirectory(prefix="watchclock-demo-") as folder:
        # Only the address and ports are taken over: never a real site's files or broker.
        options = Options(
            config=Path(folder) / "site.toml",
            data=Path(folder),
            host=real.host,
            web_port=real.web_port,
            ingest_port=real.ingest_port,
        )
        keep_alive = prepare_control_room(options) if is_a_control_room else _prepare_site(options)
        password = _add_admin(options.data)

        def begin() -> None:
            url = options.url(options.web_port)
            click.echo(f"\nOpen {url} and sign in as demo, with the password {password}\nCtrl-C ends it.\n")
            threading.Thread(target=keep_alive, daemon=True).start()

        run_until_stopped(options, SERVICES, once_started=begin)


def _prepare_site(options: Options) -> Callable[[], None]:
    """Writes its site file and its week. Gives what then keeps its devices sending."""
    url = options.url(options.web_port)
    _write_site_file(options.config, url)
    site = load_site(options.config)
    now = wall_time()
    last_seen = live_a_week(site, options.data, _add_guards(site, options.data), now)
    return Box(site, options.url(options.ingest_port), url, last_seen, now).run


def _write_site_file(path: Path, url: str) -> None:
    template = Template(Path(__file__).with_name("site.toml").read_text())
    zone = local_zone()
    content = template.substitute(
        timezone=zone,
        route_duty=duty_around(wall_time(), ZoneInfo(zone)),
        url=url,
        box_token=new_token(),
        camera_token=new_token(),
        aisha_token=new_token(),
        ben_token=new_token(),
        pump_room_tag=new_token(),
        roof_door_tag=new_token(),
        phone_port=start_phone(),
    )
    path.write_text(content)


def _add_guards(site: Site, data: Path) -> SetRoster:
    with closing(Accounts(data, wall_time)) as accounts:
        for guard in site.keys:
            accounts.add(guard.label, "guard", NO_PASSWORD, "The demo")
        return accounts.badges.roster()


def _add_admin(data: Path) -> str:
    """Returns the password."""
    password = new_token(10)
    accounts = Accounts(data, wall_time)
    accounts.add("demo", "admin", hash_password(password), "The demo")
    accounts.close()
    return password
