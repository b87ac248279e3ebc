"""Joins this site to a control room."""

from watchclock_web.core.feature import Feature
from watchclock_web.features.setup.pages import SetupPanel

from .joining import joining, setup_panel

FEATURE = Feature(__file__, pages=[joining], parts=[SetupPanel(setup_panel)])
