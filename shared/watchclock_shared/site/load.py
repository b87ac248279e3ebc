"""Reads a site file, and puts its mistakes into words."""

import difflib
import re
import tomllib
import unicodedata
from collections.abc import Iterator
from pathlib import Path
from typing import Any, TypeVar, get_args

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from ..errors import Refusal
from .checks import mistakes
from .model import Site

LARGEST = 16 * 2**20
_MISTAKES_SHOWN = 10
S = TypeVar("S", bound=Site)


def read_site_file(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            return file.read(LARGEST + 1)
    except FileNotFoundError:
        raise Refusal(f"{path}: there is no such file; `watchclock init` writes a starter") from None
    except OSError as error:
        raise Refusal(f"{path}: cannot read it ({error.strerror}); check its owner and mode") from None


def load_site(path: Path) -> Site:
    return parse_site(read_site_file(path), path, Site)


def parse_site(content: bytes, path: Path, shape: type[S]) -> S:
    """`shape` is `Site`, or a scenario's extension of it, which needs no tokens."""
    if len(content) > LARGEST:
        raise Refusal(f"{path}: it is over 16 MiB, which is too large for a site file")
    try:
        values = tomllib.loads(content.decode("utf-8-sig"))
    except UnicodeDecodeError:
        raise Refusal(f"{path}: it is not UTF-8 text; save it again with the encoding UTF-8") from None
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise Refusal(f"{path}: it is not valid TOML: {error}; {_remedy(str(error), content)}") from None
    try:
        site = shape.model_validate(values)
        found = list(mistakes(site, need_tokens=shape is Site))
    except ValidationError as invalid:
        found = list(dict.fromkeys(_explain(error, values, shape) for error in invalid.errors()))
    if not found:
        return site
    if len(found) > _MISTAKES_SHOWN:
        found[_MISTAKES_SHOWN:] = [f"and {len(found) - _MISTAKES_SHOWN} more"]
    raise Refusal("\n".join(f"{path}: {mistake}" for mistake in found))


def _without_login(mistake: str, value: object) -> str:
    """Some mistakes quote their value, and a broker's address may have been put under the wrong key."""
    login = re.search(r"://(.+)@", value) if isinstance(value, str) else None
    if not login or login[1] == "user:password":  # that one is also in the advice on how to write it
        return mistake
    return re.sub(re.escape(login[0]), "://[hidden]@", mistake, flags=re.IGNORECASE)


def _remedy(syntax_error: str, content: bytes) -> str:
    """Word processors and web pages leave characters that look right and are not."""
    place = re.search(r"line (\d+), column (\d+)", syntax_error)
    if not place:
        return "mend that line"
    line_number, column = map(int, place.groups())
    line = content.decode("utf-8-sig").split("\n")[line_number - 1]
    found = line[column - 1 : column]
    if found.isascii():
        return "mend that line"
    return f"retype the {unicodedata.name(found, 'odd character').lower()} there as a plain one"


def _explain(error: ErrorDetails, values: dict[str, Any], shape: type[Site]) -> str:
    """Never quotes the value itself, which may be a secret under a misspelt key."""
    path = [part for part in error["loc"] if "[" not in str(part)]
    key = next((part for part in reversed(path) if isinstance(part, str)), "")
    entry = _entry(path, values)
    if error["type"] == "extra_forbidden":
        known = _keys_at(shape, path[:-1])
        close = difflib.get_close_matches(key, known, n=1)
        remedy = f'did you mean "{close[0]}"?' if close else f"the keys here are {', '.join(known)}"
        return f'{entry}unknown key "{key}"; {remedy}'
    if error["type"] == "missing":
        return f'{entry}"{key}" is missing; add it' if entry else f"the [{key}] table is missing; add it"
    if error["type"] == "string_too_short":
        return f"{entry}{key} is empty; fill it in, or leave it out"
    if error["type"] == "list_type" and len(path) == 1:
        return f"write [[{key}]] with double brackets, once for each entry"
    if error["type"] == "model_type":
        return f"{entry}{key} must be a table; write [{key}] with single brackets"
    message = error["msg"].removeprefix("Value error, ").replace("Input should", "must")
    return _without_login(f"{entry}{key}: {message}", error["input"])


def _entry(path: list[int | str], values: dict[str, Any]) -> str:
    """The start of a message, naming the table that a mistake is in."""
    if len(path) < 2:
        return ""
    table, index = path[:2]
    if isinstance(index, str):
        return f"[{table}]: "
    tables = {key.lower(): value for key, value in values.items()}
    entry = tables[str(table)][index]
    if isinstance(entry, dict) and "id" in entry:
        return f'[[{table}]] "{entry["id"]}": '
    return f"[[{table}]] number {index + 1}: "


def _keys_at(model: type[BaseModel], path: list[int | str]) -> list[str]:
    fields = {field.alias or name: field for name, field in model.model_fields.items()}
    names = [part for part in path if isinstance(part, str)]
    if not names:
        return list(fields)
    first, *rest = names
    inner_model = next(_models_in(fields[first].annotation))
    return _keys_at(inner_model, list(rest))


def _models_in(annotation: Any) -> Iterator[type[BaseModel]]:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        yield annotation
    for argument in get_args(annotation):
        yield from _models_in(argument)
