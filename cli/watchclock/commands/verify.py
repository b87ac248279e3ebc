"""`watchclock verify`. It changes nothing, and works whether or not the services are running."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import UTC, tzinfo
from pathlib import Path

from watchclock.options import Options
from watchclock_shared.errors import Refusal
from watchclock_shared.features.seals.messages import Seal
from watchclock_shared.site.load import load_site
from watchclock_shared.site.versions import LAST_GOOD
from watchclock_shared.storage.alchemy import read_only
from watchclock_shared.storage.database import check
from watchclock_shared.text.counts import counted
from watchclock_shared.text.times import say_stamp
from watchclock_timer.engine.ledger.ledger import Ledger
from watchclock_timer.features.seals.store import SealStore
from watchclock_timer.features.seals.verifying import differences
from watchclock_timer.schema import SCHEMA as LEDGER

_FINGERPRINT = re.compile("[0-9a-f]{64}")


@dataclass(frozen=True)
class Verification:
    differences: list[str]
    seals: list[Seal]
    zone: tzinfo

    @property
    def agreement(self) -> str:
        """What to say if there are no differences."""
        if not self.seals:
            return "Nothing has been sealed yet. A day is sealed an hour after its last round has closed."
        until = say_stamp(self.seals[-1].end, self.zone)
        return f"The ledger agrees with its {counted(len(self.seals), 'seal')}, up to {until}."


def verify_ledger(data: Path, zone: tzinfo) -> Verification:
    path = data / LEDGER.filename
    if not path.exists():
        raise Refusal(f"There is no ledger in {data}. Start Watchclock, or point --data at its folder")
    if check(path, LEDGER, thorough=False) != LEDGER.versions[-1]:
        raise Refusal(f"{path} is from an earlier release; start Watchclock once, to seal it")
    with read_only(path) as connection:
        ledger = Ledger(connection)
        seals = [
            replace(seal, pruned=seal.pruned or seal.start < ledger.head.kept_since)
            for seal, _ in ledger[SealStore].whole_chain()
        ]
        return Verification(list(differences(ledger, zone)), seals, zone)


def verify(options: Options, typed: Sequence[str]) -> tuple[list[str], bool]:
    """The lines to print, and whether all is well."""
    wanted = _fingerprints(typed)
    found = verify_ledger(options.data, _zone(options))
    lines = [*_remarks(found), *found.differences]
    if found.differences:
        lines.append(f"FAILED: {counted(len(found.differences), 'difference')} with no recorded cause.")
    else:
        lines.append(found.agreement)
    held = {seal.fingerprint: seal for seal in found.seals}
    for fingerprint in wanted:
        if seal := held.get(fingerprint):
            pruned = " Its record is no longer kept." if seal.pruned else ""
            until = say_stamp(seal.end, found.zone)
            lines.append(f"It holds {fingerprint}: seal {seal.number}, up to {until}.{pruned}")
        else:
            lines.append(f"FAILED: it does not hold {fingerprint}.")
    if found.seals and not (wanted or found.differences):
        lines.append(f"The latest fingerprint is {found.seals[-1].fingerprint}.")
    return lines, not found.differences and all(each in held for each in wanted)


def _fingerprints(typed: Sequence[str]) -> list[str]:
    """Those that were typed. One that is copied from a PDF or a mail may have come in pieces."""
    digits = "".join("".join(typed).lower().split()).replace(".", "").replace(",", "")
    found = _FINGERPRINT.findall(digits)
    if "".join(found) != digits:
        raise Refusal("A fingerprint is 64 of the characters 0-9 and a-f; copy it whole from the report")
    return found


def _remarks(found: Verification) -> list[str]:
    """What the seals do not vouch for."""
    remarks = []
    if pruned := [seal for seal in found.seals if seal.pruned]:
        remarks.append(f"Up to {say_stamp(pruned[-1].end, found.zone)}, only fingerprints are still kept.")
    if old := [seal for seal in found.seals if seal.kind == "upgrade"]:
        until, sealed_at = (say_stamp(at, found.zone) for at in (old[-1].end, old[-1].sealed_at))
        remarks.append(f"History up to {until} was sealed only at the upgrade, on {sealed_at}.")
    breaks = (seal for seal in found.seals if seal.lost_to)
    return [*remarks, *(f"Seal {seal.number} is a break. {seal.note(found.zone)}" for seal in breaks)]


def _zone(options: Options) -> tzinfo:
    """The site's zone. A copy of the ledger may be verified with no site file at hand."""
    for path in (options.data / LAST_GOOD, options.config):
        if path.exists():
            return load_site(path).zone
    return UTC
