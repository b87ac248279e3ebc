"""When something was done on a phone, which has no clock to be trusted.

It lies between the phone's last contact before it, which the server signed, and its arrival. The phone
measures the time from the one to the deed, and from the deed to the other, each with both of its clocks.
"""

from typing import NamedTuple

from watchclock_shared.time.durations import MINUTE, SECOND

_JITTER = 2 * SECOND  # between two clocks of which neither has stopped or been set
_LONGEST_ANSWER = 10 * SECOND  # the phone takes no slower one for a contact
_LONGEST_UPLOAD = 2 * MINUTE


class Leg(NamedTuple):
    """A length of time, as a phone measured it."""

    timer: int
    """Nobody can set this, but it stops while the phone sleeps or the page is closed, so it may be short."""
    calendar: int
    """This runs through both, but anyone can set it."""
    was_set_back: bool
    """The calendar was seen to go back. `calendar` then leaves out that jump, and any time that it hid."""

    @property
    def lost_time(self) -> bool:
        """Whether the calendar went back unseen. Less than a contact takes may be only the network's time."""
        return self.calendar < self.timer - _LONGEST_ANSWER

    @property
    def is_exact(self) -> bool:
        return not self.was_set_back and abs(self.calendar - self.timer) <= _JITTER


class Dated(NamedTuple):
    at: int
    is_uncertain: bool
    latest: int  # that it can have been


def date(contact_at: int, before: Leg | None, after: Leg, now: int) -> Dated:
    """Dates a deed that has just arrived. With no `before`, `contact_at` is merely the earliest it may be."""
    from_contact = contact_at + before.calendar if before and not before.was_set_back else None
    from_arrival = None if after.was_set_back else now - after.calendar
    if from_arrival and before is None:
        from_arrival = max(from_arrival, contact_at)
    was_set = after.lost_time or (before is not None and before.lost_time)
    if from_contact and from_arrival and abs(from_arrival - from_contact) <= _LONGEST_UPLOAD and not was_set:
        # The first is early by the time that the contact took, and the second late by that of the upload.
        at = min(max(min(from_arrival, from_contact + _LONGEST_ANSWER), contact_at), now)
        return Dated(at, False, at)
    earliest = contact_at
    if before:
        earliest += before.calendar if before.was_set_back else before.timer
    latest = min(max(now - after.timer, contact_at), now)
    is_exact_before = before is not None and before.is_exact
    if after.is_exact:
        return Dated(latest, is_exact_before, latest)  # if both legs are, some time has gone uncounted
    if is_exact_before and contact_at <= earliest <= latest:
        return Dated(earliest, True, latest)
    guesses = (
        at for at in (from_contact, from_arrival) if at and earliest - _JITTER <= at <= latest + _JITTER
    )
    # The later one, so that no setting of a clock can put a scan back into a round that was skipped.
    return Dated(min(max(max(guesses, default=latest), contact_at), latest), True, latest)
