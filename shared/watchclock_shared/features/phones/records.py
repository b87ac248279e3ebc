"""What guards' phones send, on its way from the web service through ingest to the timer."""

from dataclasses import dataclass
from typing import Literal

from watchclock_shared.messages.evidence import Position
from watchclock_shared.messages.facts import Particulars
from watchclock_shared.messages.records import Record
from watchclock_shared.text.language import say


@dataclass(frozen=True, slots=True)
class Who:
    name: str  # at that moment
    id: str  # "person:..." or "key:...", which outlasts the name


@dataclass(slots=True, kw_only=True)
class FromPhone(Record):
    """What a guard did on his phone. The web service takes it, and leaves it in the inbox for ingest.

    It is dated by its age, since a phone's calendar cannot be trusted.
    """

    id: str  # the same id is the same deed, however often it is sent
    by: Who
    sent_by: Who | None = None  # whoever else was signed in on that phone when it got through
    age: int = 0  # from the deed until the web service had it
    time_uncertain: bool = False  # the phone's clocks disagreed, so that is only the likeliest age
    stored_at: int | None = None  # when the web service had it, by the computer's clock
    at: int = 0

    @property
    def waited(self) -> int:
        """How long it lay in the inbox."""
        return max(self.at - (self.stored_at or self.at), 0)


@dataclass(slots=True, kw_only=True)
class Scan(FromPhone):
    """A visit: the checkpoint's label was scanned, or "I'm OK" was tapped for it. It never holds the tag."""

    checkpoint: str
    how: Literal["tag", "phone"] = "tag"
    photo: str | None = None  # the name of the photograph that the label was read from
    proof: Literal["photo", "link"] | None = None
    position: Position | None = None
    type: Literal["scan"] = "scan"


@dataclass(frozen=True)
class PhotoShows(Particulars):
    """Why a photograph that was sent as a scan made no visit."""

    problem: Literal["no_code", "several", "out_of_date", "foreign", "sent_before"]
    place: str | None = None  # whose label it is
    type: Literal["photo"] = "photo"

    def about(self) -> str:
        return {
            "no_code": say("no code that can be read"),
            "several": say("more than one label"),
            "out_of_date": say("an out-of-date label of {place}", place=self.place),
            "foreign": say("a code that is not one of this site's labels"),
            "sent_before": say(
                "a picture of the label at {place} that had been sent before", place=self.place
            ),
        }[self.problem]


_NO_CODE = PhotoShows("no_code")


@dataclass(slots=True, kw_only=True)
class UnreadPhoto(FromPhone):
    """A photograph that was meant as a scan, and is none."""

    photo: str | None
    shows: PhotoShows | str = _NO_CODE  # release 0.2.0 spooled it as words
    type: Literal["unread_photo"] = "unread_photo"


@dataclass(slots=True)
class WebState(Record):
    """The web service can take what phones send, or has not been able to for `down_for`."""

    down_for: int | None
    at: int = 0
    type: Literal["web_state"] = "web_state"


@dataclass(slots=True)
class LookInInbox:
    """Tells ingest of a new record, which it would otherwise find only at its next second."""
