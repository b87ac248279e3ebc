"""The people who have accounts, and the badges by which devices name them."""

from watchclock_shared.features.rounds.messages import Round
from watchclock_timer.engine.feature import Feature

from .badges import seen_badges, set_roster
from .joining import join_people, round_with_joined_names
from .store import Joins, People, Secrets, SeenBadges

FEATURE = Feature(
    stores=[People, SeenBadges, Secrets, Joins],
    commands=[set_roster, join_people],
    queries={"quick": [seen_badges]},
    additions={Round: round_with_joined_names},
)
