"""Puts the site file's mistakes beside the fields that they are about, in words that need no TOML."""

import re
from collections.abc import Iterable

from watchclock_shared.site.mistakes import Mistake
from watchclock_shared.site.model import Site

from .descriptions.tables import all_forms
from .filling import Refused
from .form import Form, name_of
from .typed import Typed

_MOST_SHOWN = 10
# The checks of single values and of urls also serve people who type in the file, and speak of its keys.
_REWORDINGS = {
    r"give each a \[\[\w+\]\]": "add one for each",
    r"that goes in the mqtt key": "that goes under MQTT broker",
    r"\bits url\b": "its URL",
    r"^[\w.]+: ": "",
    r"^[\w.]+ (?=must |is not |is empty|has a part )": "this ",
}


def by_their_fields(
    mistakes: Iterable[Mistake], site: Site, form: Form, position: int, typed: Typed
) -> Refused:
    """`position` is that of the form's entry. A change to it can also put another entry in the wrong."""
    in_view = {field.key for field in form.fields if field.suits(typed)}
    own = ("site",) if form.table == "site" else (form.table, position)
    by_field: dict[str, str] = {}
    others = []
    for mistake in mistakes:
        if mistake.place[: len(own)] != own:
            others.append(about_its_entry(mistake, site))
            continue
        names = [part for part in mistake.place[len(own) :] if isinstance(part, str)]
        key = ".".join(names[:2] if names[:1] == ["map"] else names[:1])
        if key in in_view:
            by_field.setdefault(key, sentence(mistake))
        else:
            others.append(sentence(mistake))
    return Refused(by_field, tuple(others[:_MOST_SHOWN]))


def about_its_entry(mistake: Mistake, site: Site) -> str:
    form = all_forms().get(str(mistake.place[0])) if mistake.place else None
    if form is None:
        return sentence(mistake)
    entry = form.entries(site).get(mistake.entry_id or "")
    subject = f"The {form.noun} {name_of(entry)}" if entry else f"Another {form.noun}"
    return f"{subject} is in the way. {sentence(mistake)}"


def sentence(mistake: Mistake) -> str:
    if mistake.in_a_form:
        return mistake.in_a_form
    text = mistake.text
    for pattern, words in _REWORDINGS.items():
        text = re.sub(pattern, words, text)
    return f"{text[:1].upper()}{text[1:]}."
