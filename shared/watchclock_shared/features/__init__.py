"""The list of features, and the catalogues that are made from it.

A feature's `__init__.py` may import only what needs no catalogue: its `alerts.py`, `records.py` and
`site.py`. Its `messages.py` is imported by whoever sends or answers those messages.
"""

from collections.abc import Iterable
from functools import reduce
from operator import or_
from typing import TYPE_CHECKING, Annotated, Literal

from pydantic import Field

from watchclock_shared.messages.facts import Facts, Particulars, Tally
from watchclock_shared.messages.records import Record

from . import (
    alarms,
    alerts,
    book,
    checkpoints,
    control_room,
    devices,
    drills,
    engine,
    location,
    panic,
    people,
    phones,
    reasons,
    rounds,
    seals,
    shifts,
    site_file,
    system,
    tunnel,
    uplink,
    watchers,
    welfare,
)
from .drills.site import DrillKeys
from .phones.site import ScanKeys
from .shifts.site import ShiftKeys

FEATURES = [
    checkpoints.FEATURE,
    rounds.FEATURE,
    welfare.FEATURE,
    panic.FEATURE,
    shifts.FEATURE,
    alarms.FEATURE,
    watchers.FEATURE,
    devices.FEATURE,
    phones.FEATURE,
    drills.FEATURE,
    system.FEATURE,
    seals.FEATURE,
    control_room.FEATURE,
    uplink.FEATURE,
    tunnel.FEATURE,
    engine.FEATURE,
    alerts.FEATURE,
    people.FEATURE,
    book.FEATURE,
    reasons.FEATURE,
    location.FEATURE,
    site_file.FEATURE,
]
"""People see rules listed in this order."""

TRAITS = {rule: traits for each in FEATURES for rule, traits in each.rules.items()}
DEEDS = {deed: words for each in FEATURES for deed, words in each.deeds.items()}
CHECKPOINT_RULES = [rule for rule, traits in TRAITS.items() if traits.about_checkpoint]
CLIENTS_LOG_RULES = [rule for rule, traits in TRAITS.items() if traits.in_clients_log]
LEDGER_RULES = [rule for rule, traits in TRAITS.items() if traits.in_ledger]


class SiteKeys(DrillKeys, location.LocationKeys, ScanKeys, ShiftKeys):
    """The keys that features add to `[site]`."""


def _any_of(shapes: Iterable[type]) -> object:
    """The type by which pydantic reads any of those shapes, telling them apart by their `type`."""
    return Annotated[reduce(or_, shapes), Field(discriminator="type")]


# mypy cannot see what a list will hold, so it is given the base of each.
if TYPE_CHECKING:
    Rule = str
    Deed = str
    AnyFacts = Facts
    AnyRecord = Record
    AnyTally = Tally
    AnyParticulars = Particulars
else:
    Rule = Literal[*TRAITS]
    Deed = Literal[*DEEDS]
    AnyFacts = _any_of(shape for each in FEATURES for shape in each.facts)
    AnyRecord = _any_of(shape for each in FEATURES for shape in each.records)
    AnyTally = _any_of(shape for each in FEATURES for shape in each.tallies)
    AnyParticulars = _any_of(shape for each in FEATURES for shape in each.particulars)

Facts.any_sort = AnyFacts
