"""The sorts of input that a field can have. site_widgets.html has a macro to draw each.

A widget turns a value of the site's model into inputs, and inputs into a value for the site file.
"""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from typing import Any, ClassVar

from watchclock_shared.features.shifts.site import MOST_GUARDS
from watchclock_shared.site.model import Site
from watchclock_shared.text.counts import say_some
from watchclock_shared.time.durations import DAY, HOUR, MINUTE, SECOND, parse_duration
from watchclock_shared.time.duty import time_of_day
from watchclock_shared.vocabulary import KINDS

from .address import read_address
from .pickers import Mistyped, Typed, read_duty, say_clock, show_duty

Options = Mapping[str, str]
"""What each choice is called, by its value."""
UNITS = {"s": "seconds", "m": "minutes", "h": "hours", "d": "days"}


class Widget:
    """The plainest one: a line of text. `value` is None wherever the file does not have the key."""

    macro: ClassVar[str] = "text"
    is_list: ClassVar[bool] = False
    is_secret: ClassVar[bool] = False

    def blank(self, name: str) -> Typed:
        """The inputs for a new entry."""
        return self.show(name, None)

    def show(self, name: str, value: Any) -> Typed:
        return Typed({name: "" if value is None else self.spell(value)})

    def read(self, name: str, typed: Typed, present: Any) -> object:
        """The value for the site file.

        None leaves the key out of the file. `present` is the value now. It may raise `Mistyped`.
        """
        return typed.get(name, "").strip() or None

    def merged(self, name: str, typed: Typed, present: Any) -> Typed | None:
        """The inputs with both what was typed and what someone else has since saved, if both can hold."""
        return None

    def spell(self, value: Any) -> str:
        # A browser drops line breaks from an input, which would look like an edit.
        return re.sub(r"[\r\n\0]+", " ", str(value))

    def say(self, value: Any, site: Site) -> str:
        """A value in words, for a list or to tell what someone else has changed it to."""
        return self.spell(value)


@dataclass(frozen=True)
class Text(Widget):
    suggestions: Callable[[Site], Sequence[str]] = lambda site: ()
    is_prose: bool = False  # anything else must not be capitalised or corrected by a phone


class PhoneAddress(Text):
    is_phone_address = True

    def read(self, name: str, typed: Typed, present: Any) -> object:
        text = typed.get(name, "").strip()
        if text in ("", present):
            return text or None
        return read_address(text, typed.get("port_in_use", type=int))


class HostAndPort(Text):
    def spell(self, value: tuple[str, int]) -> str:
        host, port = value
        return f"[{host}]:{port}" if ":" in host else f"{host}:{port}"


class TimeOfDayInput(Text):
    input_type = "time"

    def spell(self, value: int) -> str:
        return say_clock(value)


class Fixed(Widget):
    """A value that is shown, and cannot be changed."""

    macro = "fixed"

    def read(self, name: str, typed: Typed, present: Any) -> object:
        return present


class Number(Widget):
    macro = "number"

    def read(self, name: str, typed: Typed, present: Any) -> object:
        digits = typed.get(name, "").strip()
        if digits and not re.fullmatch(r"\d{1,12}", digits):
            raise Mistyped("Type a whole number, in digits alone.")
        return int(digits) if digits else None


class Switch(Widget):
    macro = "switch"

    def spell(self, value: bool) -> str:
        return "on" if value else ""

    def read(self, name: str, typed: Typed, present: Any) -> object:
        return True if typed.get(name) else None

    def say(self, value: bool, site: Site) -> str:
        return "on" if value else "off"


@dataclass(frozen=True)
class Choice(Widget):
    """One of several options. Choosing the `usual` one leaves the key out."""

    macro = "choice"
    options: Options | Callable[[Site], Options]
    usual: str = ""

    def choices(self, site: Site) -> Options:
        return self.options(site) if callable(self.options) else self.options

    def show(self, name: str, value: Any) -> Typed:
        return super().show(name, self.usual if value is None else value)

    def read(self, name: str, typed: Typed, present: Any) -> object:
        chosen = typed.get(name, self.usual)
        return None if chosen == self.usual else chosen

    def say(self, value: Any, site: Site) -> str:
        return self.choices(site).get(str(value), str(value))


class YesOrNo(Choice):
    """True or false, or else left to another key. Its options are "True", "False" and ""."""

    def read(self, name: str, typed: Typed, present: Any) -> object:
        return {"True": True, "False": False}.get(typed.get(name, ""))


class FormatChoice(Choice):
    """A format that can come either way is offered twice, and the second has "+mqtt" after its name."""

    def read(self, name: str, typed: Typed, present: Any) -> object:
        chosen = typed.get(name, self.usual).removesuffix("+mqtt")
        return None if chosen == self.usual else chosen


@dataclass(frozen=True)
class Ticks(Widget):
    """Any number of the options. With `others`, a line in which to type more."""

    macro = "ticks"
    is_list = True
    options: Options | Callable[[Site], Options]
    others: str = ""  # that line's label

    def choices(self, site: Site) -> Options:
        return self.options(site) if callable(self.options) else self.options

    def show(self, name: str, value: Any) -> Typed:
        return Typed([(name, self.spell(each)) for each in value or ()])

    def read(self, name: str, typed: Typed, present: Any) -> object:
        named = [*typed.getlist(name), *typed.get(f"{name}.others", "").split(",")]
        return sorted({each.strip() for each in named} - {""}) or None

    def say(self, value: Any, site: Site) -> str:
        return ", ".join(self.choices(site).get(each, each) for each in value)


@dataclass(frozen=True)
class Duration(Widget):
    """A number and a unit."""

    macro = "duration"
    unit: str = "m"  # until another is chosen
    may_be_zero: bool = False

    def show(self, name: str, value: Any) -> Typed:
        count, unit = self._count_and_unit(value) if value is not None else ("", self.unit)
        return Typed({name: count, f"{name}.unit": unit})

    def read(self, name: str, typed: Typed, present: Any) -> object:
        count = typed.get(name, "").strip()
        unit = typed.get(f"{name}.unit", self.unit)
        if not count:
            return None
        # Some phones offer only a decimal comma. Before three digits it may mean thousands, so it is refused.
        if not re.fullmatch(r"[0-9]{1,9}(\.[0-9]{1,3}|,[0-9]{1,2})?", count) or unit not in UNITS:
            raise Mistyped("Type only a number, like 45 or 1.5, and choose its unit beside it.")
        spelt = count.replace(",", ".") + unit
        try:
            length = parse_duration(spelt)
        except ValueError:
            raise Mistyped("That is too long. The most is 3,650 days.") from None
        if length < SECOND and not self.may_be_zero:
            raise Mistyped("It must be at least 1 second.")
        return spelt

    def say(self, value: Any, site: Site) -> str:
        count, unit = self._count_and_unit(value)
        return f"{count} {UNITS[unit].removesuffix('s' if count == '1' else '')}"

    def _count_and_unit(self, length: int) -> tuple[str, str]:
        """A length as a number and a unit.

        In the largest unit that it has several of, since people say 60 minutes and 24 hours.
        """
        if length == 0:
            return "0", self.unit
        for unit, size in (("d", DAY), ("h", HOUR), ("m", MINUTE)):
            if length % size == 0 and (length > size or unit == self.unit):
                return str(length // size), unit
        return f"{length / SECOND:.3f}".rstrip("0").rstrip("."), "s"


@dataclass(frozen=True)
class DutyHours(Widget):
    macro = "duty"
    is_list = True
    when_empty: str = "All day, every day."

    def show(self, name: str, value: Any) -> Typed:
        return show_duty(name, value.lines if value else ())

    def read(self, name: str, typed: Typed, present: Any) -> object:
        return read_duty(name, typed) or None

    def say(self, value: Any, site: Site) -> str:
        return "; ".join(value.as_text)


class Headcounts(DutyHours):
    """Duty hours with a number of guards for each window."""

    most_guards = MOST_GUARDS

    def show(self, name: str, value: Any) -> Typed:
        typed = super().show(name, value)
        typed.update(
            {f"{name}.{row}.guards": str(each) for row, each in enumerate(value.guards if value else ())}
        )
        return typed

    def read(self, name: str, typed: Typed, present: Any) -> object:
        rows = typed.getlist(f"{name}.row")
        counts = [Number().read(f"{name}.{row}.guards", typed, None) for row in rows]
        windows = zip(read_duty(name, typed), counts, strict=True)
        return [line if n in (None, 1) else {"hours": line, "guards": n} for line, n in windows] or None


class _Rows(Widget):
    """One input for each of a list's values."""

    macro = "rows"
    is_list = True

    def show(self, name: str, value: Any) -> Typed:
        return Typed([(name, self.spell(each)) for each in value or ()])

    def say(self, value: Any, site: Site) -> str:
        return ", ".join(map(self.spell, value))


class Times(_Rows):
    input_type = "time"

    def spell(self, value: int) -> str:
        return say_clock(value)

    def read(self, name: str, typed: Typed, present: Any) -> object:
        try:
            return [say_clock(time_of_day(each)) for each in typed.getlist(name)] or None
        except ValueError:
            raise Mistyped("Fill in each time, or remove it.") from None


class Dates(_Rows):
    input_type = "date"

    def read(self, name: str, typed: Typed, present: Any) -> object:
        try:
            return [date.fromisoformat(each) for each in typed.getlist(name)] or None
        except ValueError:
            raise Mistyped("Fill in each date, or remove it.") from None


class Translations(Widget):
    """Pairs of a device's own word and our kind."""

    macro = "translations"
    kinds = tuple(sorted(KINDS))

    def show(self, name: str, value: Any) -> Typed:
        words = value or {}
        return Typed({f"{name}.word": list(words), f"{name}.kind": list(words.values())})

    def read(self, name: str, typed: Typed, present: Any) -> object:
        pairs = list(zip(typed.getlist(f"{name}.word"), typed.getlist(f"{name}.kind"), strict=False))
        kinds = {word.strip(): kind.strip() for word, kind in pairs}
        if not all([*kinds, *kinds.values()]):
            raise Mistyped("Fill in both halves of each pair, or remove it.")
        if len(kinds) < len(pairs):
            raise Mistyped("One of the device's words is listed twice. Remove one.")
        return kinds or None

    def say(self, value: Any, site: Site) -> str:
        return ", ".join(f"{word} means {kind}" for word, kind in value.items())


@dataclass(frozen=True)
class Checkpoints(Widget):
    """All their ids go in one input, so that a thousand stay within the limits on a request."""

    macro = "checkpoints"
    is_list = True
    is_a_walk: bool = False  # they are in order, and each is a place

    def spell(self, value: Sequence[str]) -> str:
        return " ".join(value)

    def read(self, name: str, typed: Typed, present: Any) -> object:
        return typed.get(name, "").split() or None

    def merged(self, name: str, typed: Typed, present: Any) -> Typed:
        """Those that someone else has added go after the point that they follow there. Those removed go."""
        at_first = set(typed.get(f"{name}-at-first", "").split())
        theirs = list(present or ())
        mine = typed.get(name, "").split()
        ids = [each for each in mine if each in theirs or each not in at_first]
        place = 0
        for each in theirs:
            if each not in at_first and each not in ids:
                ids.insert(place, each)
            place = ids.index(each) + 1 if each in ids else place
        return Typed({name: self.spell(ids)})

    def say(self, value: Any, site: Site) -> str:
        return say_some([site.checkpoint[each].label for each in value])

    def choices(self, site: Site, own_id: str | None) -> list[tuple[str, str, str]]:
        """Each one's id, name and area."""
        if self.is_a_walk:
            points = [point for point in site.checkpoints if point.kind.is_a_place]
        else:
            points = [point for point in site.checkpoints if point.id != own_id]
        return [(point.id, point.label, point.area_to_add) for point in points]
