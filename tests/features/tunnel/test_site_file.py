"""`[tunnels]` and `tunnel` in the site file, and the commands that write them."""

from types import SimpleNamespace

import pytest

from tests.support import sites
from watchclock.commands.firm import add_site, give_domain
from watchclock_shared.errors import Refusal
from watchclock_shared.features.control_room.link import TunnelOffer
from watchclock_shared.features.tunnel.notes import TunnelNote
from watchclock_shared.site.load import load_site
from watchclock_shared.site.versions import SiteVersions
from watchclock_shared.site.watch import SiteWatch


@pytest.mark.parametrize(
    ("text", "mistake"),
    [
        ('[tunnels]\ndomain = "https://sites.example.com"', "must be a name like"),
        ('[tunnels]\ndomain = "*.example.com"', "must be a name like"),
        ('[tunnels]\nhost = "example.com"', '"domain" is missing'),
        ('[[tunnels]]\ndomain = "example.com"', "single brackets"),
        (
            'url = "https://hq.example.com"\n[tunnels]\ndomain = "example.com"',
            "every name under it is a site's",
        ),
        (f'[tunnels]\ndomain = "example.com"\n{sites.watched_site("maple-")}', "ends in a hyphen"),
        (
            sites.control_room(tunnel=True) + sites.control_room("oak", tunnel=True).replace('"hq"', '"two"'),
            "a site has one HTTPS address",
        ),
    ],
)
def test_a_mistake_is_named(text, mistake):
    with pytest.raises(Refusal, match=mistake):
        sites.site(text)


def test_a_domain_is_given_once_however_it_is_typed_and_sites_then_get_https_addresses(tmp_path):
    options = SimpleNamespace(config=tmp_path / "site.toml", data=tmp_path, url=str, ingest_port=1)
    options.config.write_text(f"# Ours\n{sites.HEADER}")
    for typed in ("old.example.com", " Sites.Example.COM. ", "sites.example.com"):
        give_domain(options, typed)
    room = load_site(options.config)
    assert (room.tunnels.domain, room.settings.url) == ("sites.example.com", "https://old.example.com")
    assert [each.lines for each in SiteVersions(tmp_path).kept()][:2] == [
        ["Domain for sites sites.example.com: domain changed"],
        ["Site: url added", "Added the domain for sites old.example.com"],
    ]
    added = add_site(options, "Maple  Court")
    assert added.startswith("maple-court https://old.example.com/sites/")
    assert add_site(options, "maple court") == added


def test_every_service_takes_up_the_address_once_it_has_worked_and_only_while_it_is_wanted(tmp_path):
    file = tmp_path / "site.toml"
    file.write_text(f'{sites.HEADER}url = "http://192.0.2.5"\n{sites.control_room(tunnel=True)}')
    watch = SiteWatch(file, tmp_path, lambda targets: [])
    assert watch.current.site.address == "http://192.0.2.5"
    TunnelNote(
        "192.0.2.1", TunnelOffer(url="https://maple.sites.test", host="x", port=1, host_key="x")
    ).write(tmp_path)
    watch.poll()
    site = watch.current.site
    watch.poll()
    assert (site.address, watch.current.site is site) == ("https://maple.sites.test", True)
    assert SiteWatch(file, tmp_path, lambda targets: []).current.site.address == site.address
    file.write_text(file.read_text().replace("tunnel = true", ""))
    watch.poll()
    watch.poll()
    assert watch.current.site.address == "http://192.0.2.5"
