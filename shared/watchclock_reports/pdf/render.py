"""Makes one PDF, in a process of its own and within a time limit."""

import json
import logging
import subprocess
import sys
from dataclasses import is_dataclass
from pathlib import Path

from watchclock_reports.asking import Ask
from watchclock_shared.errors import Refusal
from watchclock_shared.features.reports.messages import Report
from watchclock_shared.features.sent_reports.messages import Latecomers
from watchclock_shared.time.durations import SECOND

from .activity import printed_entries
from .content import content_of
from .legible import legible
from .photographs import photographs_of

TIME_LIMIT_SECONDS = 60
TYPESETTER = Path(__file__).with_name("typeset.py")

log = logging.getLogger("pdf")


def render_pdf(report: Report, ask: Ask | None = None, late: Latecomers | None = None) -> bytes:
    """Blocks its thread for seconds. `ask` fetches photographs, so a report with none can do without."""
    late = late or Latecomers()
    photographs = json.dumps(photographs_of(printed_entries(report, late), ask) if ask else {})
    content = json.dumps(_as_json(content_of(report, late)), ensure_ascii=False)
    lines = f"{content}\n{photographs}".encode()
    created_seconds = report.as_of // SECOND
    # -P keeps this folder off the module path, where our `queue.py` would hide Python's own.
    command = [sys.executable, "-P", str(TYPESETTER), str(created_seconds)]
    try:
        finished = subprocess.run(
            command, input=lines, capture_output=True, timeout=TIME_LIMIT_SECONDS, check=True
        )
    except subprocess.TimeoutExpired:
        raise Refusal(
            f"The PDF was not ready after {TIME_LIMIT_SECONDS} s; choose a shorter period, or take the CSV",
            503,
        ) from None
    except subprocess.CalledProcessError as error:
        log.error("Typst ended with status %s: %s", error.returncode, error.stderr.decode(errors="replace"))
        raise _could_not_make() from None
    except OSError as error:
        log.error("Typst could not be started: %s", error)
        raise _could_not_make() from None
    return finished.stdout


def _could_not_make() -> Refusal:
    return Refusal(
        "The PDF could not be made, and Watchclock's log says why. "
        "If the computer is short of memory, choose a shorter period, or take the CSV",
        503,
    )


def _as_json(value: object) -> object:
    """Every string is made legible here, so that no section can forget to."""
    if isinstance(value, str):
        return legible(value)
    if isinstance(value, list):
        return [_as_json(item) for item in value]
    if is_dataclass(value):
        return {name: _as_json(field) for name, field in vars(value).items()}
    return value
