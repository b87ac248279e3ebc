"""The people who have accounts, and the badges by which devices name them."""

from watchclock_timer.engine.feature import Feature

from .badges import seen_badges, set_roster
from .store import People, Secrets, SeenBadges

FEATURE = Feature(
    stores=[People, SeenBadges, Secrets], commands=[set_roster], queries={"quick": [seen_badges]}
)
