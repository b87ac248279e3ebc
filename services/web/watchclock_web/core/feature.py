"""What a feature hands to the web service."""

from collections.abc import Callable, Sequence
from dataclasses import KW_ONLY, dataclass
from pathlib import Path
from typing import NamedTuple

from flask import Blueprint

from watchclock_shared.site.model import Site
from watchclock_shared.vocabulary import Role

from .access.callers import Caller
from .api.endpoints import Api
from .context import Context


class Link(NamedTuple):
    """A page in the bar at the top of every other."""

    path: str
    name: str
    role: Role
    place: int
    """Lower ones come first."""
    is_offered: Callable[[Site, Caller], bool] = lambda site, caller: True


@dataclass(frozen=True)
class Feature:
    """Plain data, of which a feature gives only what it needs. `features/__init__.py` lists them all.

    Its `templates/` and `static/` folders are found beside `file`. No two features share a file's name.
    """

    file: str
    _: KW_ONLY
    api: Api | None = None
    pages: Sequence[Blueprint] = ()
    link: Link | None = None
    in_head: str | None = None
    """A template that every page includes in its head."""
    in_body: str | None = None
    keeps: Sequence[Callable[[Context], object]] = ()
    """Each makes an object that lasts as long as the app. Views get it with `context().part`."""
    parts: Sequence[object] = ()
    """What the core or an earlier feature looks up by its class with `context().parts`."""

    def folder(self, name: str) -> Path:
        return Path(self.file).with_name(name)
