"""Any alert: its page, the page behind a push, what people do about it, and the feed."""

from watchclock_shared.features.alerts.links import AckLinks
from watchclock_web.core.feature import Feature

from .ack_link import ack_link
from .api import api
from .pages import LIVE_PAGE, alert_page

FEATURE = Feature(
    __file__,
    api=api,
    pages=[alert_page, ack_link],
    keeps=[lambda context: AckLinks(context.web.host.data)],
    parts=[LIVE_PAGE],
)
