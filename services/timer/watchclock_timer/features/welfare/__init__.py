"""A lone worker's check calls.

Each is a checkpoint, whose visits and lapses are kept like any other's. Only its alert is judged here, since
that must open whether or not we can see.
"""

from watchclock_timer.engine.feature import Feature

from .monitor import WELFARE_ALERTS, Welfare

FEATURE = Feature(monitors=[Welfare], parts=[WELFARE_ALERTS])
