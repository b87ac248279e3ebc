"""What guards' phones send, and the labels that they scan."""

from watchclock_web.core.feature import Feature

from .api import api
from .labels import labels
from .photos import ScanPhotos

FEATURE = Feature(
    __file__,
    api=api,
    pages=[labels],
    keeps=[lambda context: ScanPhotos(context.web.host, context.threads("photographs"))],
)
