"""Compose's first step: secrets, a starter site file, and owners that let nothing else run as root."""

import os
import stat
from functools import partial
from pathlib import Path

import click

from watchclock_shared.errors import Refusal
from watchclock_shared.site.versions import LAST_GOOD
from watchclock_shared.site.watch import SiteWatch
from watchclock_shared.storage.files import lasting_secret
from watchclock_shared.vocabulary import SERVICES

from ..options import Options
from ..runtime.broker_logins import password_lines, write_key_logins, write_logins
from ..runtime.site_ids import id_to_use, one_at_a_time
from ..runtime.url_check import url_mistakes
from .firm import give_domain
from .starter import write_starter

SERVICE_ID = 10001  # the Dockerfile's user and group
BROKER_ID = 1883  # Mosquitto's user and group; docker-compose.yml puts Prometheus in the group too


def prepare(options: Options, secrets: Path, deploy: Path, caddy: Path | None, domain: str | None) -> None:
    """Makes the secrets and sets the owners.

    `deploy` is the checkout's folder of settings for Mosquitto, Prometheus and Caddy. Caddy keeps the
    certificates that it gets in `caddy`.
    """
    logins = options.broker_logins
    assert logins
    if not options.config.exists() and not (options.data / LAST_GOOD).exists():
        write_starter(options)
    if domain:
        try:
            give_domain(options, domain)
        except Refusal as refusal:  # the control room must start all the same
            click.echo(f"WATCHCLOCK_DOMAIN was not taken up. {refusal}", err=True)

    # The site file goes to whoever owns the checkout, so that they can edit it, and the web service
    # edits it through its group.
    # The folder's set-group-id bit hands its group on to the new file that an editor saves.
    checkout_owner = deploy.stat().st_uid
    _hand_over(options.config.parent, owner=checkout_owner, group=SERVICE_ID, mode=0o2770)
    if options.config.exists():
        options.config.chmod(0o660)
    _let_group_read(deploy, group=BROKER_ID)

    passwords = {f"service.{service}": lasting_secret(secrets / service) for service in SERVICES}
    write_logins(logins, "services.passwords", password_lines(passwords))
    # Compose runs this step at every `up`, even if it then leaves the running services as they are.
    with one_at_a_time(options.data):
        watch = SiteWatch(options.config, options.data, url_mistakes, partial(id_to_use, options.data))
    write_key_logins(watch.current.site, logins)
    _hand_over(logins, owner=SERVICE_ID, group=BROKER_ID, mode=0o2750)
    _hand_over(secrets, owner=SERVICE_ID, group=SERVICE_ID, mode=0o700)
    _hand_over(options.data, owner=SERVICE_ID, group=SERVICE_ID, mode=0o700)
    if caddy:
        _hand_over(caddy, owner=SERVICE_ID, group=SERVICE_ID, mode=0o700)


def _hand_over(folder: Path, owner: int, group: int, mode: int) -> None:
    for path in (folder, *folder.rglob("*")):
        os.chown(path, owner, group, follow_symlinks=False)
    folder.chmod(mode)


def _let_group_read(folder: Path, group: int) -> None:
    """Lets a group read all in a folder.

    After a clone under umask 027 or 077, a container's user can read nothing in the checkout. Only the group
    is let in, and not everyone, because the folder may hold the broker's private key.
    """
    for path in (folder, *folder.rglob("*")):
        if path.is_symlink():
            continue  # changing it would change the file that it points to, which may be outside the folder
        mode = path.stat().st_mode | stat.S_IRGRP
        if path.is_dir():
            mode |= stat.S_IXGRP | stat.S_ISGID
        os.chown(path, uid=-1, gid=group)
        path.chmod(mode)
