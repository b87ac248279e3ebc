"""Every table of the site file, as a form."""

from dataclasses import replace
from typing import NamedTuple

from watchclock_web.core.context import context
from watchclock_web.features.site_file.forms.form import Field, Form

from .alarm import ALARM
from .checkpoint import CHECKPOINT
from .destinations import NOTIFY, REPORT
from .device import DEVICE
from .programs import KEY, WATCHER
from .route import ROUTE
from .site import SITE


class SiteField(NamedTuple):
    """One more field in the form for `[site]`. A later feature lists this among its `parts`."""

    field: Field


def all_forms() -> dict[str, Form]:
    """Each table's form, by the table's name."""
    *before, its_id = SITE.fields
    site = replace(SITE, fields=[*before, *(each.field for each in context().parts(SiteField)), its_id])
    return {
        form.table: form for form in (site, CHECKPOINT, ROUTE, DEVICE, NOTIFY, REPORT, ALARM, WATCHER, KEY)
    }
