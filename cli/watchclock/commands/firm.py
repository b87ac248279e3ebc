"""What the command does for a firm: giving a control room its domain, adding a site, and hosting one."""

from functools import partial

import click

from watchclock.options import Options
from watchclock_shared.errors import Refusal
from watchclock_shared.features.control_room.site import sites_address
from watchclock_shared.features.uplink.calling import try_address
from watchclock_shared.features.uplink.site import NO_OFFER
from watchclock_shared.site.versions import LAST_GOOD, Author
from watchclock_shared.storage.files import write_whole
from watchclock_shared.vocabulary import fold
from watchclock_siteedit.checkpoints import id_from_name
from watchclock_siteedit.draft import Draft
from watchclock_siteedit.entry_text import spell_value
from watchclock_siteedit.firms import join_control_room, read_sites_address, watch_sites

from .site_file import site_file_of
from .starter import local_zone, write_starter

_AUTHOR = Author("The command line")
_LONGEST_NAME = 200


def give_domain(options: Options, typed: str) -> None:
    """Sets `[tunnels]`. The control room's own pages take the bare domain, unless they have HTTPS already."""
    domain = typed.strip().lower().removesuffix(".")

    def change(draft: Draft) -> None:
        if draft.site.tunnels is None:
            draft.add("tunnels", {"domain": domain})
        elif draft.site.tunnels.domain != domain:
            draft.set("tunnels", None, "domain", domain)
        if not (draft.site.settings.url or "").lower().startswith("https://"):
            draft.set("site", None, "url", f"https://{domain}")

    site_file_of(options).edit(change, author=Author("WATCHCLOCK_DOMAIN"))


def add_site(options: Options, typed: str) -> str:
    name = " ".join(typed.split())
    room = site_file_of(options).edit(partial(watch_sites, [name]), author=_AUTHOR)
    watched = next(each for each in room.watched_sites if fold(each.label) == fold(name))
    return f"{watched.id} {sites_address(room, options.url(options.ingest_port), watched.token or '')}"


def host_site(options: Options, address: str) -> None:
    """Joins the site, with a tunnel through which it is administered. A new one starts with nothing else."""
    url = read_sites_address(address)
    try:
        reply = try_address(url)
    except Refusal as refusal:
        raise Refusal(f"The control room is out of reach. {refusal}") from None
    if reply.tunnel is None:
        raise Refusal(NO_OFFER)
    if (options.data / LAST_GOOD).exists() and not options.config.exists():
        write_starter(options)  # which puts the site's own back
    elif not options.config.exists():
        name = reply.site_name[:_LONGEST_NAME]
        keys = {"id": id_from_name(name, ()), "name": name, "timezone": local_zone()}
        lines = [f"{key} = {spell_value(value)}\n" for key, value in keys.items()]
        options.config.parent.mkdir(parents=True, exist_ok=True)
        write_whole(options.config, "".join(["[site]\n", *lines]).encode(), replace=False)
    options.data.mkdir(parents=True, exist_ok=True)
    from_afar = {"role": "admin", "tunnel": True, "remote_admin": True}
    join = partial(join_control_room, url, reply.name[:_LONGEST_NAME], from_afar)
    site_file_of(options).edit(join, author=_AUTHOR)
    click.echo(f"{reply.site_name} is to be {reply.tunnel.url}")
