"""Duty hours as rows of ticked days and two times. `duty_picker` in form_fields.html draws them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import groupby

from watchclock_shared.time.durations import DAY, HOUR, MINUTE
from watchclock_shared.time.duty import Duty, time_of_day

from .typed import Mistyped, Typed

_WEEK = ("mon", "tue", "wed", "thu", "fri", "sat", "sun")
_DAYS = (*_WEEK, "holiday")


@dataclass(frozen=True)
class _Window:
    """One row. An end that is not after its start is on the next day."""

    days: tuple[str, ...]
    start: str
    end: str


def show_duty(name: str, lines: Sequence[str]) -> Typed:
    typed = Typed()
    for row, line in enumerate(lines):
        window = _window_of(line)
        typed.add(f"{name}.row", str(row))
        typed.setlist(f"{name}.{row}.days", window.days)
        typed[f"{name}.{row}.from"] = window.start
        typed[f"{name}.{row}.to"] = window.end
        typed[f"{name}.{row}.line"] = line
    return typed


def read_duty(name: str, typed: Typed) -> list[str]:
    """Lines for the site file, which are none if no hours were picked. It may raise `Mistyped`."""
    return [_read_row(f"{name}.{row}", typed) for row in typed.getlist(f"{name}.row")]


def _read_row(row: str, typed: Typed) -> str:
    days = tuple(day for day in _DAYS if day in typed.getlist(f"{row}.days"))
    if not days:
        raise Mistyped("Tick at least one day for each set of hours, or remove those hours.")
    try:
        start = time_of_day(typed.get(f"{row}.from", ""))
        end = time_of_day(typed.get(f"{row}.to", ""))
    except ValueError:
        raise Mistyped("Give each set of hours both a start and an end.") from None
    window = _Window(days, say_clock(start), say_clock(end))
    as_spelt = typed.get(f"{row}.line", "")
    return as_spelt if _means(as_spelt, window) else _spell(window)


def _means(line: str, window: _Window) -> bool:
    try:
        return _window_of(line) == window
    except ValueError:  # a new row has no line
        return False


def _window_of(line: str) -> _Window:
    duty = Duty.parse((line,))
    days = {_WEEK[start // DAY % 7] for start, _ in duty.weekly}
    if duty.on_holidays:
        days.add("holiday")
    start, end = [*duty.weekly, *duty.on_holidays][0]
    return _Window(tuple(day for day in _DAYS if day in days), say_clock(start), say_clock(end))


def _spell(window: _Window) -> str:
    hours = f"{window.start}-{'24:00' if window.end == '00:00' else window.end}"
    return hours if window.days == _WEEK else f"{','.join(_runs(window.days))} {hours}"


def _runs(days: Sequence[str]) -> Iterable[str]:
    for is_ticked, group in groupby(_WEEK, key=days.__contains__):
        run = list(group)
        if is_ticked:
            yield from [f"{run[0]}-{run[-1]}"] if len(run) > 2 else run
    if "holiday" in days:
        yield "holiday"


def say_clock(since_midnight: int) -> str:
    """As a browser's time input has it, which knows no 24:00."""
    return f"{since_midnight % DAY // HOUR:02}:{since_midnight % HOUR // MINUTE:02}"
