"""The latest requests that ingest has had, which Setup shows."""

from dataclasses import dataclass
from typing import Literal

from .question import Question


@dataclass
class RequestNote:
    at: int
    address: str
    outcome: Literal["read", "unreadable", "link", "link_trouble"]  # a link is the connection to a broker
    reading: str
    excerpt: str


@dataclass
class WrongToken:
    address: str
    count: int
    last_at: int


@dataclass
class Traffic:
    requests: dict[str, list[RequestNote]]  # by device, newest first
    wrong_tokens: list[WrongToken]


@dataclass
class AskTraffic(Question[Traffic]):
    """For ingest."""

    devices: list[str] | None = None  # whose requests are wanted; None is for all
