"""Reads a site file, and refuses one that has a mistake."""

import tomllib
from pathlib import Path
from typing import TypeVar

from pydantic import ValidationError

from watchclock_shared.errors import Refusal

from .checks import mistakes
from .mistakes import Mistake, SiteMistakes
from .model import Site
from .shape import all_keys, shape_mistake, syntax_mistake

LARGEST = 16 * 2**20
S = TypeVar("S", bound=Site)


def read_site_file(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            return file.read(LARGEST + 1)
    except FileNotFoundError:
        raise Refusal(
            f"{path}: there is no such file; `watchclock init` puts it back, or writes a starter"
        ) from None
    except OSError as error:
        raise Refusal(f"{path}: cannot read it ({error.strerror}); check its owner and mode") from None


def load_site(path: Path) -> Site:
    return parse_site(read_site_file(path), path, Site)


def parse_site(content: bytes, path: Path, shape: type[S]) -> S:
    """Reads a file's content as a `Site`, or as a scenario's extension of it, which needs no tokens."""
    if len(content) > LARGEST:
        raise Refusal(f"{path}: it is over 16 MiB, which is too large for a site file")
    try:
        text = content.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        mistake = Mistake((), "it is not UTF-8 text; save it again with the encoding UTF-8", line=line)
        raise SiteMistakes(path, "", [mistake]) from None
    try:
        values = tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise SiteMistakes(path, text, [syntax_mistake(str(error), text, all_keys(shape))]) from None
    except (ValueError, RecursionError):
        raise Refusal(f"{path}: it has a number too long, or brackets too deep, to be read") from None
    try:
        site = shape.model_validate(values)
        found = list(mistakes(site, need_tokens=shape is Site))
    except ValidationError as invalid:
        found = [shape_mistake(error, values, shape) for error in invalid.errors()]
    if found:
        raise SiteMistakes(path, text, found)
    return site
