"""Switching location on, and setting a checkpoint's place from a scan."""

from watchclock_web.core.feature import Feature
from watchclock_web.features.site_file.forms.descriptions.tables import SiteField
from watchclock_web.features.site_file.forms.form import Field
from watchclock_web.features.site_file.forms.widgets import Switch

from .api import api, places

_LOCATION = Field(
    "location",
    "Note where the phone is at each scan and panic",
    "Guards are told that it is on. Phones give it only at an HTTPS address. It changes no verdict.",
    Switch(),
    is_folded=True,
)

FEATURE = Feature(__file__, api=api, pages=[places], parts=[SiteField(_LOCATION)])
