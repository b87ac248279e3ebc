"""What an installer needs to connect a device, name its sources and see it work."""

from watchclock_shared.text.language import later
from watchclock_web.core.feature import Feature, Link

from .new_sources import new_sources
from .pages import setup

FEATURE = Feature(__file__, pages=[setup, new_sources], link=Link("/setup", later("Setup"), "admin", place=5))
