"""The time in which a site's HTTPS address does not work."""

from watchclock_timer.engine.feature import Feature

from .monitor import Tunnel

FEATURE = Feature(monitors=[Tunnel])
