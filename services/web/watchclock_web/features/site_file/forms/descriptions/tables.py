"""The form for `[site]`, and the list of all forms."""

from dataclasses import replace
from functools import cache
from typing import NamedTuple
from zoneinfo import available_timezones

from watchclock_shared.site.model import Settings, Site
from watchclock_shared.text.english import ENGLISH
from watchclock_shared.text.language import languages
from watchclock_web.core.context import context
from watchclock_web.features.site_file.forms.form import Field, Form
from watchclock_web.features.site_file.forms.secret_widgets import SecretAddress
from watchclock_web.features.site_file.forms.widgets import (
    Choice,
    Dates,
    Duration,
    Fixed,
    Headcounts,
    Number,
    Options,
    PhoneAddress,
    Switch,
    Times,
)

from .common import name_field
from .devices import ALARM, DEVICE
from .firms import CONTROL_ROOM, WATCHED_SITE
from .outsiders import KEY, NOTIFY, REPORT, WATCHER
from .places import CHECKPOINT, ROUTE


class SiteField(NamedTuple):
    """One more field in the form for `[site]`. A later feature lists this among its `parts`."""

    field: Field


def all_forms() -> dict[str, Form]:
    """Each table's form, by the table's name."""
    *before, its_id = SITE.fields
    site = replace(SITE, fields=[*before, *(each.field for each in context().parts(SiteField)), its_id])
    forms = (site, CHECKPOINT, ROUTE, DEVICE, NOTIFY, REPORT, ALARM, WATCHER, KEY, CONTROL_ROOM, WATCHED_SITE)
    return {form.table: form for form in forms}


@cache
def _known_zones() -> Options:
    return {zone: zone.replace("_", " ") for zone in sorted(available_timezones() - {"localtime"})}


def _zones(site: Site) -> Options:
    return {**_known_zones(), site.zone.key: site.zone.key.replace("_", " ")}


SITE = Form(
    table="site",
    model=Settings,
    noun="site",
    heading="Site",
    about="Its name, time zone, address, shifts and holidays, and how long things are kept.",
    fields=[
        name_field("It heads every page, push and report."),
        Field("timezone", "Time zone", "Duty hours and reports follow its clock.", Choice(_zones)),
        Field(
            "language",
            "Language",
            "Of pushes and reports, and of pages for anyone whose browser asks for none that we have.",
            Choice(lambda site: languages(), usual=ENGLISH),
            is_folded=True,
        ),
        Field(
            "url",
            "Address for phones",
            "This PC's address on the network. Labels and links in pushes lead there, unless a control "
            "room gives the site an HTTPS address. Labels that are already printed keep the old one.",
            PhoneAddress(),
        ),
        Field(
            "deadman",
            "Deadman address",
            "It is fetched each minute while all is well, so a service off site notices if this PC dies.",
            SecretAddress(),
        ),
        Field(
            "shifts",
            "Shifts change at",
            "For handovers and reports.",
            Times(),
            default="06:00 and 18:00",
            derive=lambda settings: settings.shifts,  # so that a third time is added to the default two
            is_folded=True,
        ),
        Field(
            "staffed",
            "Staffed hours",
            "An alert opens if too few are signed on in these.",
            Headcounts("Nobody has to sign on."),
            is_folded=True,
        ),
        Field(
            "holidays",
            "Holidays",
            "On these dates, duty hours with Holiday ticked take the place of the others.",
            Dates(),
            default="none",
            is_folded=True,
        ),
        Field(
            "home_assistant",
            "Announce the site to Home Assistant",
            "It then finds Watchclock's sensors by itself, over MQTT.",
            Switch(),
            is_folded=True,
        ),
        Field(
            "keep_history",
            "Keep history for",
            "Older visits, rounds, alerts, entries and sent reports are deleted for good.",
            Duration("d"),
            default="400 days",
            is_folded=True,
        ),
        Field(
            "keep_events",
            "Keep raw events for",
            "What devices sent, whether or not it counted.",
            Duration("d"),
            default="30 days",
            is_folded=True,
        ),
        Field(
            "keep_pictures",
            "Keep pictures for",
            "Those that came with events.",
            Duration("d"),
            default="30 days",
            is_folded=True,
        ),
        Field(
            "picture_megabytes",
            "Megabytes for pictures",
            "Past this, the oldest are deleted.",
            Number(),
            default="2000",
            is_folded=True,
        ),
        Field(
            "keep_backups",
            "Days of nightly backups",
            "0 turns them off.",
            Number(),
            default="7",
            is_folded=True,
        ),
        Field(
            "id",
            "Name in MQTT topics",
            "Other programs rely on it, so it cannot be changed here.",
            Fixed(),
            is_folded=True,
        ),
    ],
)
