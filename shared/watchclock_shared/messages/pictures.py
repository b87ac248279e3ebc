"""Which pictures the timer still needs."""

from dataclasses import dataclass

from .question import Question


@dataclass
class PicturesInUse:
    """What ingest needs to know before it deletes any."""

    names: list[str]  # those of standing alerts
    expired_before: int  # no wrong clock can make this too late


@dataclass
class AskPicturesInUse(Question[PicturesInUse]):
    pass
