"""Reads JSON, XML and forms, within the limits. No refusal here quotes the document."""

import json
import re
from typing import TYPE_CHECKING
from urllib.parse import parse_qsl

from watchclock_shared.errors import Refusal

from .model import DEEPEST, MOST_ITEMS

if TYPE_CHECKING:
    from lxml.etree import _Element


_JSON = json.JSONDecoder(strict=False)  # devices put raw tabs and line breaks in names
_PADDING = " \t\r\n\0"
# When recovering, libxml2 lets through a reference such as &#xD800;, which lxml then cannot decode.
_HIGH_REFERENCE = re.compile(r"&(?=#x?[0-9a-f]{4})", re.IGNORECASE)
_TOO_DEEP = f"The body is nested more than {DEEPEST} levels deep."
_MOST_MARKS = 1_000_000  # each bracket, tag or escape costs a hundred bytes or more once parsed


def decode(content: bytes) -> str:
    """A document's text.

    Bytes that are not UTF-8 stay distinct, so two names in another encoding do not become one.
    """
    encoding = json.detect_encoding(content)
    errors = "surrogateescape" if encoding.startswith("utf-8") else "replace"
    if encoding == "utf-8":
        # The text may be four times the size of its bytes, so a stripped copy of that would cost more.
        content = content.strip(_PADDING.encode())
    return content.decode(encoding, errors).strip(_PADDING)


def load_json(content: bytes) -> object:
    return parse_json(decode(content))


def parse_json(text: str) -> object:
    brackets = text.count("{") + text.count("[")
    try:
        # The start of an oversized document is enough to tell one that is too deep from one too long.
        document = _JSON.decode(text if brackets <= _MOST_MARKS else text[:_MOST_MARKS])
    except json.JSONDecodeError as error:
        if brackets > _MOST_MARKS:
            raise Refusal("The JSON has more than a million objects and lists.", 413) from None
        cause = error.msg.removesuffix(" at")
        raise Refusal(
            f"The body is not JSON: {cause} at line {error.lineno}, column {error.colno}."
        ) from None
    except ValueError:
        raise Refusal("The JSON has a number that is thousands of digits long.") from None
    except RecursionError:
        raise Refusal(_TOO_DEEP) from None
    if brackets > DEEPEST and _too_deep(document):
        raise Refusal(_TOO_DEEP)
    return document


def _too_deep(document: object) -> bool:
    level = [document] if isinstance(document, (dict, list)) else []
    for _ in range(DEEPEST):
        level = [
            child
            for parent in level
            for child in (parent.values() if isinstance(parent, dict) else parent)
            if isinstance(child, (dict, list))
        ]
    return bool(level)


def parse_xml(text: str) -> "_Element":
    from lxml import etree

    if text.count("<") + text.count("=") + text.count("&") > _MOST_MARKS:
        raise Refusal("The XML has more than a million tags, attributes and entities.")
    parser = etree.XMLParser(recover=True, resolve_entities=False, no_network=True, encoding="utf-8")
    # Namespaces are disarmed: they vary by firmware, and lxml would copy a long one into every tag.
    plain = _HIGH_REFERENCE.sub("&amp;", text.replace("\0", "")).replace("xmlns", "_xmlns")
    try:
        root: _Element | None = etree.fromstring(plain.encode(errors="replace"), parser)
    except etree.XMLSyntaxError:
        root = None
    if root is None:
        raise Refusal("The body is not XML.")
    if root.xpath(f"boolean({'/*' * (DEEPEST + 1)})"):
        raise Refusal(_TOO_DEEP)
    return root


def parse_form(text: str) -> dict[str, str]:
    escapes = text.count("%") if text.isascii() else len(text)
    if text.count("&") > MOST_ITEMS or escapes > _MOST_MARKS:
        raise Refusal("The form has too many fields or escapes.")
    return dict(parse_qsl(text, keep_blank_values=True, errors="surrogateescape"))
