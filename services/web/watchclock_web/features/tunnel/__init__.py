"""The site's HTTPS address: its end of the tunnel, and signing a control room's operators in through it."""

from watchclock_web.core.access.callers import OperatorFinder
from watchclock_web.core.feature import Feature

from .operators import find_operator, operators
from .tickets import Tickets, tickets

FEATURE = Feature(
    __file__, pages=[operators, tickets], keeps=[Tickets], parts=[OperatorFinder(find_operator)]
)
