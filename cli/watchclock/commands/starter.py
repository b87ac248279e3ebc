"""Writes the starter site file, unless the site has one of its own to put back."""

import os
import string
from pathlib import Path
from zoneinfo import available_timezones

import click

from watchclock.options import Options
from watchclock_shared.errors import Refusal
from watchclock_shared.features.phones.tags import new_tag
from watchclock_shared.site.examples import STARTER_ID
from watchclock_shared.site.tables import new_token
from watchclock_shared.site.versions import LAST_GOOD, Author
from watchclock_shared.storage.files import write_whole

from .site_file import site_file_of


def local_zone() -> str:
    """This computer's time zone, or UTC if it has none that we know."""
    # /etc/localtime is a link to a file such as /usr/share/zoneinfo/Asia/Singapore.
    _, _, linked_zone = os.path.realpath("/etc/localtime").rpartition("zoneinfo/")
    name = os.environ.get("TZ") or linked_zone
    return name if name in available_timezones() else "UTC"


def write_starter(options: Options) -> None:
    if options.config.exists():
        raise Refusal(f"{options.config} already exists, and was left as it is")
    if (options.data / LAST_GOOD).exists():
        options.config.parent.mkdir(parents=True, exist_ok=True)
        site_file_of(options).put_back_last_good(Author("watchclock init"), based_on="")
        click.echo(
            f"This site has run before, so its last good site file is back as {options.config}.\n"
            f"To start afresh, move both that and {options.data} away."
        )
        return
    token = new_token()
    zone = local_zone()
    template = string.Template(Path(__file__).with_name("starter.toml").read_text())
    options.config.parent.mkdir(parents=True, exist_ok=True)
    content = template.substitute(
        site_id=f"{STARTER_ID}-{new_token(6)}",
        timezone=zone,
        box_token=token,
        key_token=new_token(24),
        tag=new_tag(),
    )
    write_whole(options.config, content.encode(), replace=False)
    url = f"{options.url(options.ingest_port)}/e/{token}"
    click.echo(
        f"Wrote a starter site file, {options.config}, with the time zone {zone}.\n"
        f"It has an example AI box, which a site with labels can ignore. The box's URL is {url}\n"
        f"To see an alert from it, run:\n  curl '{url}?source=north-gate&kind=fall'"
    )
