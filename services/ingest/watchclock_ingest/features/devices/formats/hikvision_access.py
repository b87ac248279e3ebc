"""The codes of Hikvision's access terminals and door controllers: `majorEventType` and `subEventType`."""

from watchclock_shared.features.devices.vendor_kinds import ACCESS_DENIED

from .common import Meaning

_ALARM = 1
_EVENT = 5
_DURESS_CARD = 5
_LISTED_RANGES = (range(226), range(1280, 1350), range(2048, 2070), range(4097, 8192))
"""Hikvision has given out these codes, so one of them that is in no table below is no way in."""
# By major type and kind, from the lists in Hikvision's SDK. Each way to prove who you are, and each mix of
# ways, has codes of its own.
STARTS: dict[tuple[int, str], tuple[int, ...]] = {
    (_EVENT, "access"): (
        *(1, 2, 16, 34, 38, 40, 43, 46, 54, 57, 60, 63, 66, 69, 72, 75, 77, 101, 105, 144, 153),
        *(156, 158, 159, 179, 181, 190, 219, 2061),
    ),
    (_EVENT, ACCESS_DENIED): (
        *range(3, 16),
        *(35, 36, 39, 41, 42, 44, 45, 47, 48, 49, 55, 56, 58, 59, 61, 62, 64, 65, 67, 68, 70, 71, 73, 74),
        *(76, 78, 79, 80, 94, 102, 103, 104, 112, 113, 117, 118, 119, 120, 145, 148, 150, 151, 152, 154, 155),
        *(157, 160, 161, 162, 163, 164, 168, 169, 170, 171, 180, 188, 189, 191, 192, 195),
        *(201, 202, 203, 207, 208, 212, 217, 220, 1792, 1793, 2060, 2062, 2069),
    ),
    (_EVENT, "fire"): (52,),  # the fire relay has opened the doors
    (_EVENT, "intrusion"): (27, 135, 136, 138),  # a door or a turnstile was forced, climbed or entered
    (_ALARM, "fire"): (1045, 1046, 1048, 1060),  # a fire input or button
    (_ALARM, "panic"): (1034, 1052),  # duress, and the emergency button
    (_ALARM, "tamper"): (1024, 1025, 1028, 1030, 1039, 1054, 1058),  # a zone's wiring, or a case opened
}
ENDS: dict[tuple[int, str], tuple[int, ...]] = {
    (_EVENT, "fire"): (53,),
    (_ALARM, "fire"): (1047, 1049, 1061),
    (_ALARM, "panic"): (1053,),
    (_ALARM, "tamper"): (1027, 1029, 1031, 1040, 1055, 1059),
}
_MEANINGS: dict[tuple[int | None, int | None], Meaning] = {
    (major, minor): Meaning(kind, active)
    for codes, active in ((STARTS, True), (ENDS, False))
    for (major, kind), minors in codes.items()
    for minor in minors
}


def meaning(
    major: int | None, minor: int | None, card_type: int | None, names_someone: bool
) -> Meaning | None:
    """What a pair of codes means. None for a door that opens or closes, and for housekeeping."""
    known = _MEANINGS.get((major, minor))
    if known is None and names_someone and _may_be_a_pass(major, minor):
        known = Meaning("access")
    if known and known.kind in ("access", ACCESS_DENIED) and card_type == _DURESS_CARD:
        return Meaning("panic")
    return known


def _may_be_a_pass(major: int | None, minor: int | None) -> bool:
    """Whether a code that we do not know may be a way in.

    Newer firmware adds codes for new ways in. A guard who uses one must not be blamed for it.
    """
    return major in (None, _EVENT) and not any(minor in listed for listed in _LISTED_RANGES)
