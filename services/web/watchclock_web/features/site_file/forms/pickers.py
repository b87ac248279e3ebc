"""What is in a form's inputs, and the two pickers with many: duty hours, and where a push goes.

form_fields.html draws them.
"""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import groupby
from urllib.parse import parse_qsl, quote, unquote, urlencode, urlsplit

from werkzeug.datastructures import MultiDict

from watchclock_shared.site.tables import new_token
from watchclock_shared.time.durations import DAY, HOUR, MINUTE
from watchclock_shared.time.duty import Duty, time_of_day

Typed = MultiDict[str, str]
"""By each input's name. It is the same whether a browser sent it or it was filled in from the site file."""

_WEEK = ("mon", "tue", "wed", "thu", "fri", "sat", "sun")
_DAYS = (*_WEEK, "holiday")

_MAIL_URL = re.compile(r"(?P<server>mailtos?://[^/?]*)(?P<path>/[^?]*)?(?:\?(?P<options>.*))?", re.IGNORECASE)
_MAIL_ADDRESS = re.compile(r"[^@\s,;<>]+@[^@\s,;<>]+")
_HOST = re.compile(r"[\w.-]+|\[[0-9a-fA-F:]+\]")
_USUAL_PORTS = {"starttls": 587, "ssl": 465, "none": 25}


class Mistyped(ValueError):
    """What was typed in one field cannot be used. As text, it is a sentence to show beside that field."""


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
    """A time of day as a browser's input has it, which knows no 24:00."""
    return f"{since_midnight % DAY // HOUR:02}:{since_midnight % HOUR // MINUTE:02}"


def blank_push(name: str, service: str = "ntfy") -> Typed:
    """The inputs of a new target.

    The topic is random, since on a public server anyone who guesses it can read the pushes.
    """
    return Typed(
        {
            f"{name}.service": service,
            f"{name}.ntfy_server": "https://ntfy.sh",
            f"{name}.topic": f"watchclock-{new_token()}",
            f"{name}.security": "starttls",
        }
    )


def read_push(name: str, typed: Typed) -> str:
    """An Apprise URL. It may raise `Mistyped`."""
    parts = {key.removeprefix(f"{name}."): value for key, value in typed.items() if key.startswith(name)}
    password = parts.get("password", "")  # its outer spaces may be meant
    parts = {key: value.strip() for key, value in parts.items()}
    match parts.get("service"):
        case "ntfy":
            return _ntfy_url(parts.get("ntfy_server", ""), parts.get("topic", ""))
        case "mail":
            return _mail_url(parts, password)
    if not parts.get("address"):
        raise Mistyped("Paste the service's Apprise URL.")
    return parts["address"]


def _ntfy_url(server: str, topic: str) -> str:
    wrong_server = Mistyped("Give the ntfy server's web address, like https://ntfy.sh.")
    try:
        parts = urlsplit(server if "://" in server else f"https://{server}")
    except ValueError:
        raise wrong_server from None
    if parts.scheme not in ("http", "https") or not parts.hostname or " " in server:
        raise wrong_server
    if parts.path.strip("/") or parts.query:
        raise Mistyped("Give the ntfy server's address with nothing after its name. The topic goes below it.")
    if not re.fullmatch(r"[A-Za-z0-9_-]{1,64}", topic):
        raise Mistyped("A topic is up to 64 letters, digits and hyphens, with no spaces.")
    return f"{'ntfys' if parts.scheme == 'https' else 'ntfy'}://{parts.netloc}/{topic}"


def recipient_in(url: str) -> str | None:
    """Whom a mail's URL sends to, which is "" if it names nobody. None for any other service."""
    found = _MAIL_URL.fullmatch(url.strip())
    if found is None:
        return None
    in_options = [value for key, value in parse_qsl(found["options"] or "") if key.lower() == "to"]
    return ", ".join([*filter(None, unquote(found["path"] or "").split("/")), *in_options])


def with_recipient(url: str, recipient: str) -> str:
    """A mail's URL with that recipient in the place of any other. The rest keeps its spelling."""
    _check_recipient(recipient)
    found = _MAIL_URL.fullmatch(url.strip())
    assert found
    others = [
        each for each in (found["options"] or "").split("&") if each and not each.lower().startswith("to=")
    ]
    return f"{found['server']}?{'&'.join([*others, urlencode({'to': recipient})])}"


def _check_recipient(recipient: str) -> None:
    if not _MAIL_ADDRESS.fullmatch(recipient):
        raise Mistyped("Give one address to send to, like name@example.com. Add another entry for a second.")


def _mail_url(parts: dict[str, str], password: str) -> str:
    server = parts.get("mail_server", "")
    user = parts.get("user", "")
    recipient = parts.get("to", "")
    sender = parts.get("from") or user
    security = parts.get("security", "")
    if security not in _USUAL_PORTS:
        raise Mistyped("Choose how the mail server is secured.")
    port = parts.get("port") or str(_USUAL_PORTS[security])
    _check_recipient(recipient)
    if not _HOST.fullmatch(server):
        raise Mistyped("Give the mail server's name alone, like smtp.example.com.")
    if not re.fullmatch(r"[0-9]{1,5}", port) or not 0 < int(port) < 65536:
        raise Mistyped("The port is a number from 1 to 65535.")
    if bool(user) != bool(password):
        raise Mistyped("Give both the user and the password, or neither if the server needs no login.")
    if not _MAIL_ADDRESS.fullmatch(sender):
        raise Mistyped("Give the address that the mail is sent from, like watchclock@example.com.")
    # Apprise decodes the query twice, which would spoil a password with a % in it. It decodes a login once.
    login = f"{quote(user, safe='')}:{quote(password, safe='')}@" if user else ""
    # Without `smtp`, Apprise puts its own idea of the server in place of one whose domain it knows.
    options = {"smtp": server, "from": sender, "to": recipient}
    if security == "none":
        return f"mailto://{login}{server}:{port}?{urlencode(options)}"
    # Port 465 speaks only TLS, so STARTTLS there would wait for ever.
    options["mode"] = "ssl" if int(port) == 465 else security
    return f"mailtos://{login}{server}:{port}?{urlencode(options)}"
