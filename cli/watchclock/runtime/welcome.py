"""Prints the link that creates the first admin."""

import click

from watchclock_shared.runtime.host import Host
from watchclock_web.core.accounts.accounts import WELCOME_KEY


class Welcome:
    """Prints it at once, and again if the site gets an address at which it works from elsewhere."""

    def __init__(self, host: Host, local_url: str, token: str) -> None:
        self._host = host
        self._local_url = local_url
        self._token = token
        self._printed: str | None = None
        self.tick()

    def tick(self) -> None:
        site = self._host.site
        is_open = site.tunnels or (site.tunnel and site.tunnel.remote_admin and site.tunnel_address)
        url = (site.address if is_open else None) or self._local_url
        if url != self._printed and (self._host.data / WELCOME_KEY).exists():
            self._printed = url
            link = f"{url.rstrip('/')}/welcome/{self._token}"
            click.echo(f"\nCreate the first admin with this link, which works once:\n  {link}\n")
