"""Edits of the site file, and what is recorded of them."""

from watchclock_shared.site.versions import SiteVersions

LOOSENED = "East Corner: threshold 60m → 90m"
TIGHTENED = "East Corner: threshold 90m → 60m"


def recorded(site):
    with site.timer.look() as snapshot:
        actions = snapshot.ledger.actions.latest_by_people(limit=100)
    return [(each.author, each.text, each.at) for each in reversed(actions)]


def by_hand(site, old="60m", new="90m"):
    site.site_file.write_text(site.site_file.read_text().replace(old, new))


def versions(site):
    return SiteVersions(site.data, lambda: site.time.now)
