"""The daily drill: its record, and the field that sets its time."""

from watchclock_web.core.feature import Feature
from watchclock_web.features.site_file.forms.descriptions.tables import SiteField
from watchclock_web.features.site_file.forms.form import Field
from watchclock_web.features.site_file.forms.widgets import TimeOfDayInput

from .pages import api, record

_TIME = Field(
    "drill",
    "Daily drill at",
    "A test alarm then goes to the wall and the push targets, and someone must acknowledge it.",
    TimeOfDayInput(),
    default="there is none",
    is_folded=True,
)

FEATURE = Feature(__file__, api=api, pages=[record], parts=[SiteField(_TIME)])
