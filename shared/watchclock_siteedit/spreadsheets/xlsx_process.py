"""Reads a workbook in a process of its own, with a cap on its memory and time.

A file of a few kilobytes can unfold into gigabytes, and the web service must stay up for the wall.
"""

import pickle
import resource
import subprocess
import sys
from contextlib import suppress

from watchclock_shared.errors import Refusal

from .sheet import Sheet
from .xlsx_files import read_xlsx, too_much

MOST_MEMORY = 250 * 2**20
_SECONDS = 30
_Answer = tuple[list[Sheet], tuple[str, int] | None]  # the sheets, or a refusal and its status


def read_xlsx_apart(content: bytes) -> list[Sheet]:
    # -P keeps the working folder off the module path.
    command = [sys.executable, "-P", "-m", __name__]
    try:
        finished = subprocess.run(command, input=content, capture_output=True, timeout=_SECONDS, check=True)
    except subprocess.SubprocessError:
        raise too_much() from None
    answer: _Answer = pickle.loads(finished.stdout)
    sheets, refusal = answer
    if refusal:
        raise Refusal(*refusal)
    return sheets


def main() -> None:
    sys.modules["numpy"] = None  # type: ignore[assignment]  # openpyxl would load it, and it would fill the cap
    with suppress(ValueError):  # macOS has no such cap
        resource.setrlimit(resource.RLIMIT_AS, (MOST_MEMORY, MOST_MEMORY))
    answer: _Answer
    try:
        answer = (read_xlsx(sys.stdin.buffer.read()), None)
    except Refusal as refusal:
        answer = ([], (str(refusal), refusal.status))
    pickle.dump(answer, sys.stdout.buffer)


if __name__ == "__main__":
    main()
