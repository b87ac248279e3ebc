"""The daily drill: a test alarm that goes the whole way, and the record of who answered it."""

from watchclock_shared.feature import Feature, Traits
from watchclock_shared.text.language import later

from .alerts import DrillSounded, DrillTally
from .records import DrillAlarm

# It is critical so that it takes the very path of a fall or a fire, to every target that those reach.
_DRILL = Traits(
    label=later("Drill"),
    subject="`drill`",
    opens_when="It is time for the daily drill.",
    ends_as="`handled`, `superseded`",
    severity="critical",
    guard_stops_escalation=True,
    ends_when_acknowledged=True,
    is_a_test=True,
    goes_with="event",
)

FEATURE = Feature(rules={"drill": _DRILL}, facts=[DrillSounded], records=[DrillAlarm], tallies=[DrillTally])
