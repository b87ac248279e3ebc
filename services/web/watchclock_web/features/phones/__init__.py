"""What guards' phones send, and the labels that they scan."""

from watchclock_web.core.feature import Feature
from watchclock_web.features.site_file.forms.descriptions.tables import SiteField
from watchclock_web.features.site_file.forms.form import Field
from watchclock_web.features.site_file.forms.widgets import Switch

from .api import api
from .labels import labels
from .photos import ScanPhotos
from .taking import PinThrottle

_PHOTO_REQUIRED = Field(
    "photo_required",
    "Every scan needs a photograph",
    "A label's link or NFC sticker then asks for one, since a saved link opens from anywhere.",
    Switch(),
    is_folded=True,
)

FEATURE = Feature(
    __file__,
    api=api,
    pages=[labels],
    parts=[SiteField(_PHOTO_REQUIRED)],
    keeps=[
        lambda context: ScanPhotos(context.web.host, context.threads("photographs")),
        lambda _: PinThrottle(),
    ],
)
