"""What templates build sentences with. A sentence is translated whole, so its markup goes in as values."""

from collections.abc import Callable, Iterable, Sequence

from jinja2 import Environment
from markupsafe import Markup, escape

from watchclock_shared.text import counts, language, sentence, times
from watchclock_shared.text.names import as_read

_AS_THEY_ARE: list[Callable[..., object]] = [
    language.say,
    language.say_as,
    language.say_counted,
    language.later,
    language.language,
    language.languages,
    counts.say_number,
    counts.say_out_of,
    counts.say_tally,
    sentence.as_sentence,
    sentence.commas,
    sentence.headed,
    sentence.quoted,
    sentence.spaced,
    sentence.with_stop,
    times.say_range,
]


def add_wording(jinja: Environment) -> None:
    jinja.globals.update({each.__name__: each for each in _AS_THEY_ARE}, link=link, on_phone=on_phone)
    jinja.filters.update(bdi=bdi, bold=bold, listed=listed, named=named, as_a_start=sentence.as_a_start)


def bdi(typed: str, look: str | None = None) -> Markup:
    """What someone typed, set apart so that its direction leaves the sentence alone."""
    return Markup('<bdi class="{1}">{0}</bdi>' if look else "<bdi>{0}</bdi>").format(
        typed and as_read(typed), look
    )


def bold(text: str) -> Markup:
    return Markup("<b>{}</b>").format(text)


def link(path: str, text: str) -> Markup:
    return Markup('<a href="{}">{}</a>').format(path, text)


def listed(items: Iterable[str]) -> Markup:
    return Markup(counts.say_list(map(escape, items)))


def named(names: Sequence[str], most: int | None = None) -> Markup:
    """`Aisha, Raj and 3 more`."""
    return Markup(counts.say_some([bdi(name) for name in names], most or len(names)))


def on_phone(english: str) -> Markup:
    """Fixed words of a page that browsers keep. words.js puts them into the language of whoever has it."""
    return Markup('<span data-say="{0}">{0}</span>').format(english)
