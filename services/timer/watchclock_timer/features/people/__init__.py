"""The people who have accounts, and the badges by which devices name them."""

from watchclock_shared.features.people.messages import AskSeenBadges, SetRoster
from watchclock_timer.engine.feature import Feature
from watchclock_timer.engine.queries import Query

from .badges import seen_badges, set_roster
from .store import People, Secrets, SeenBadges

FEATURE = Feature(
    stores=[People, SeenBadges, Secrets],
    commands={SetRoster: set_roster},
    queries=[Query("quick", AskSeenBadges, seen_badges)],
)
