"""Makes PDFs, each in a process of its own and within a time limit.

They are made one at a time, since each takes a whole core and much memory. They wait on threads of their own,
since in a service's small pool they would hold up check-ins and sign-ins.
"""

import json
import logging
import re
import subprocess
import sys
import threading
import unicodedata
from concurrent.futures import Future
from dataclasses import fields, is_dataclass
from functools import partial
from pathlib import Path

from watchclock_reports.document import Document, document_of
from watchclock_shared.errors import Refusal
from watchclock_shared.features.reports.messages import Report
from watchclock_shared.features.sent_reports.messages import Changes
from watchclock_shared.runtime.jobs import fulfil
from watchclock_shared.text.english import ENGLISH
from watchclock_shared.text.language import language, languages, later, speaking, spoken
from watchclock_shared.time.durations import SECOND

from .content import content_of, printed_entries
from .photographs import Ask, photographs_of

TIME_LIMIT_SECONDS = 60
TYPESETTER = Path(__file__).with_name("typeset.py")

log = logging.getLogger("pdf")

# These only hint at where to break a line or which style of a sign to draw, so nothing is lost with them.
_HINTS = re.compile("[\u00ad\u200b\u2060\ufeff\ufe00-\ufe0f]")
_JOINERS = "\u200c\u200d"
_DIRECTION_MARKS = "\u061c\u200e\u200f\u2066\u2067\u2068\u2069"
# Controls, invisible formatting, halves of surrogate pairs, and characters for private use.
_SHAPELESS_CATEGORIES = ("Cc", "Cf", "Cs", "Co")

_FOR_THE_SCREEN = ("link", "judged", "in_all")

MOST_ORDERS = 4  # the one being made, and those that wait for it
_places = threading.BoundedSemaphore(MOST_ORDERS)
_turn = threading.Lock()


def render_pdf(report: Report, ask: Ask | None = None, changes: Changes | None = None) -> bytes:
    """The PDF in the reader's language, or in English if this computer has no font for that.

    It blocks its thread for seconds. `ask` fetches photographs, so a report with none can do without.
    """
    document = document_of(report, changes)
    photographs = json.dumps(photographs_of(printed_entries(document), ask) if ask else {})
    try:
        return _typeset(report, document, photographs)
    except _NoFont:
        # The language's own name has no font either, so page one goes on to say which to install.
        why = f"This report is in English, since this computer has no font for {languages()[spoken()]}."
    with speaking(ENGLISH):
        document = document_of(report, changes)
        document.front.remarks.append(why)
        return _typeset(report, document, photographs)


class _NoFont(Exception):
    """The report's own words would be printed as codes."""


def _typeset(report: Report, document: Document, photographs: str) -> bytes:
    content = json.dumps(_as_json(content_of(report, document)), ensure_ascii=False)
    lines = f"{content}\n{photographs}".encode()
    created_seconds = report.as_of // SECOND
    direction = "rtl" if language().is_right_to_left else "ltr"
    # -P keeps this folder off the module path, where our modules could hide Python's own.
    command = [sys.executable, "-P", str(TYPESETTER), str(created_seconds), direction]
    try:
        finished = subprocess.run(
            command, input=lines, capture_output=True, timeout=TIME_LIMIT_SECONDS, check=True
        )
    except subprocess.TimeoutExpired:
        late = later(
            "The PDF was not ready after {seconds} s; choose a shorter period, or take the CSV",
            seconds=TIME_LIMIT_SECONDS,
        )
        raise Refusal(late, 503) from None
    except subprocess.CalledProcessError as error:
        if b"no font for its language" in error.stderr:  # as report.typ says
            raise _NoFont from None
        log.error("Typst ended with status %s: %s", error.returncode, error.stderr.decode(errors="replace"))
        raise _could_not_make() from None
    except OSError as error:
        log.error("Typst could not be started: %s", error)
        raise _could_not_make() from None
    return finished.stdout


def _could_not_make() -> Refusal:
    return Refusal(
        later(
            "The PDF could not be made, and Watchclock's log says why. "
            "If the computer is short of memory, choose a shorter period, or take the CSV"
        ),
        503,
    )


def _as_json(value: object) -> object:
    """The content as JSON values. Every string is made legible here, so that no section can forget to."""
    if isinstance(value, str):
        return legible(value)
    if isinstance(value, list):
        return [_as_json(item) for item in value]
    if isinstance(value, dict):
        return {name: _as_json(item) for name, item in value.items()}
    if is_dataclass(value):
        printed = (each.name for each in fields(value) if each.name not in _FOR_THE_SCREEN)
        return {name: _as_json(getattr(value, name)) for name in printed}
    return value


def legible(text: str) -> str:
    """Text on one line, with each character that has no shape spelled by its code, such as `[U+202E]`."""
    text = _HINTS.sub("", unicodedata.normalize("NFC", text))
    text = " ".join(text.split())
    # Noto Sans has no minus sign, and a dash spares the report a whole font for that one character.
    text = text.replace("−", "–")
    if text.isprintable():
        return text
    return "".join(f"[U+{ord(char):04X}]" if _is_shapeless(char) else char for char in text)


def _is_shapeless(char: str) -> bool:
    """Whether a character has nothing to draw.

    Joiners and direction marks do not count, because many scripts cannot be written without them.
    """
    if char in _JOINERS or char in _DIRECTION_MARKS:
        return False
    return unicodedata.category(char) in _SHAPELESS_CATEGORIES


def order_pdf(report: Report, ask: Ask | None = None) -> Future[bytes]:
    """Returns at once. The future ends with the PDF, or with a `Refusal` that says why there is none.

    `ask` is called on another thread, for the photographs.
    """
    if not _places.acquire(blocking=False):
        raise Refusal(
            later("{count} other PDFs are being made; try again in a minute", count=MOST_ORDERS), 503
        )
    pdf: Future[bytes] = Future()
    render = partial(_render_in_turn, report, ask, spoken())
    # Python waits for an executor's threads at exit, so a service could not stop until every PDF was done.
    try:
        threading.Thread(target=fulfil, args=(pdf, render), name="pdf", daemon=True).start()
    except RuntimeError:
        _places.release()
        raise Refusal("The computer is too short of memory for a PDF; try again in a minute", 503) from None
    return pdf


def _render_in_turn(report: Report, ask: Ask | None, code: str) -> bytes:
    try:
        with _turn, speaking(code):
            return render_pdf(report, ask)
    finally:
        _places.release()
