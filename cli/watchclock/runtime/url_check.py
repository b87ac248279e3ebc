"""Asks the notifier's code what is wrong with targets' urls, in this process or in a short-lived one."""

import json
import subprocess
import sys
from collections.abc import Sequence

from watchclock_shared.features.sent_reports.site import ScheduledReport
from watchclock_shared.site.model import Target
from watchclock_shared.site.tables import Destination
from watchclock_shared.site.urls import UrlsUnchecked

_PATIENCE_SECONDS = 30


def url_mistakes(targets: Sequence[Destination]) -> list[str | None]:
    """What is wrong with each target's url.

    For a command that soon ends, since this loads Apprise and its 20 MiB for good.
    """
    from watchclock_notifier.sender import url_mistake

    return [url_mistake(target) for target in targets]


def url_mistakes_from_subprocess(targets: Sequence[Destination]) -> list[str | None]:
    """The same for a service, which must not load Apprise.

    The urls hold passwords, so they go by a pipe, and any traceback is dropped.
    """
    question = json.dumps([target.model_dump(include={"id", "url", "every"}) for target in targets])
    try:
        finished = subprocess.run(
            [sys.executable, "-P", "-m", __name__],  # -P keeps the working folder out of the import path
            input=question.encode(),
            capture_output=True,
            timeout=_PATIENCE_SECONDS,
            check=True,
        )
        mistakes: list[str | None] = json.loads(finished.stdout)
    except (OSError, subprocess.SubprocessError, ValueError):
        raise UrlsUnchecked(
            "The site file's new urls could not be checked; run `watchclock check` to see why"
        ) from None
    return mistakes


if __name__ == "__main__":
    asked = [
        (ScheduledReport if "every" in each else Target).model_validate(each) for each in json.load(sys.stdin)
    ]
    json.dump(url_mistakes(asked), sys.stdout)
