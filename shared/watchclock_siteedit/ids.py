"""Making an id from a name, so that nobody has to think of one."""

import hashlib
import re
import unicodedata
from collections.abc import Container

# An id may have 64 characters. The rest is room for a digest and a number.
LONGEST_STEM = 48


def id_from_name(name: str, taken: Container[str]) -> str:
    """A valid id that is not in `taken`: "Café Door" gives `cafe-door`, and then `cafe-door-2`."""
    return first_free(_stem(name), taken)


def first_free(stem: str, taken: Container[str]) -> str:
    """The stem itself, or the stem with the lowest number after it that is not taken."""
    candidate = stem
    number = 1
    while candidate in taken:
        number += 1
        candidate = f"{stem}-{number}"
    return candidate


def _stem(name: str) -> str:
    # Decomposing parts a letter from its accent, so that the letter can be kept.
    folded = unicodedata.normalize("NFKD", " ".join(name.split())).casefold()
    plain = re.sub("[\u0300-\u036f'\u2019]", "", folded)
    stem = "-".join(re.findall("[a-z0-9]+", plain))
    loses_letters = any(character.isalnum() and not character.isascii() for character in plain)
    if stem and len(stem) <= LONGEST_STEM and not loses_letters:
        return stem
    # History belongs to the id. The digest keeps "北门 1" and "南门 1" apart, whichever comes first.
    digest = hashlib.sha256(folded.encode(errors="replace")).hexdigest()[:6]
    return f"{stem[:LONGEST_STEM].rstrip('-')}-{digest}".lstrip("-")
