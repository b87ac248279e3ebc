"""Answers a job's ping, whose URL is as the clients of Healthchecks and of Uptime Kuma write it."""

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from urllib.parse import parse_qsl, unquote

from werkzeug import Request, Response
from werkzeug.routing import Rule

from watchclock_ingest.bodies import skip_body
from watchclock_ingest.front import ANY_WRITE, Front
from watchclock_ingest.senders import Sender
from watchclock_shared.errors import Refusal
from watchclock_shared.features.checkpoints.records import Outcome, Ping
from watchclock_shared.features.checkpoints.site import Checkpoint

_SIGNALS: dict[str, Outcome] = {"start": "start", "fail": "failure", "log": "log"}
_EXIT_STATUS = re.compile(r"(?P<sign>[+-]?)(?:(?P<decimal>[0-9]+)|0x(?P<hexadecimal>[0-9a-f]+))")
_MOST_DIGITS = 10  # enough for the 32 bits that Windows uses

_PING = re.compile(r"\w+ +/ping/(?P<token>[^/?\s]+)(?P<path>[^?\s]*)(?:\?(?P<query>.*?))?(?: HTTP/\S*)?\s*$")
_START_OF_PING = 2048  # enough for the token, the slug and the status, whatever message follows


def paths(front: Front) -> Iterator[Rule]:
    for path in ("/ping/<token>", "/ping/<token>/<path:path>"):
        yield Rule(path, endpoint=partial(_answer, front), methods=ANY_WRITE)


def _answer(front: Front, request: Request, token: str, path: str = "") -> Response:
    """Stores a ping. The URL says all that it means, so its body is never kept, and may be of any size."""
    job = front.admission.holder(token, Checkpoint, request)
    ping = read_ping(job, path, request.query_string.decode())
    if ping.outcome == "success":
        # A job that streams its output to us, and is killed on the way, has not succeeded.
        skip_body(request)
    front.store(ping)
    if "status" in request.args:
        return front.accept(b'{"ok":true}')  # what Uptime Kuma would answer
    return front.accept(b"OK", "text/plain")


def keep_failure(front: Front, job: Sender, head: str, address: str) -> None:
    """Stores a failure whose request cannot be parsed. Its message is the likeliest thing to break a URL."""
    first_line, line_feed, _ = head.partition("\n")
    if not line_feed and len(first_line) < _START_OF_PING:
        return  # it was cut off within the URL, so `status=u` may have been `status=up`
    url = _PING.match(first_line[:_START_OF_PING])
    if url is None or not isinstance(job, Checkpoint) or url["token"] != job.token:
        return
    with suppress(Refusal):  # the request is being refused already, with the cause that matters
        ping = read_ping(job, unquote(url["path"]), url["query"] or "")
        if ping.outcome == "failure":
            front.admission.admit(job, address)
            front.store(ping)


def read_ping(job: Checkpoint, path: str, query: str) -> Ping:
    """The ping that a URL means.

    `path` is what follows the token. If either it or the query tells of a failure, that is the outcome.
    """
    ping = _from_path(job, path)
    # borgmatic adds its own query after a second `?` if the URL that it was given has one already.
    fields = parse_qsl(query.lower().replace("?", "&"))
    if ping.outcome != "failure" and any(name == "status" and value != "up" for name, value in fields):
        return Ping(job.id, "failure")
    # Uptime Kuma has no word for a start, so borgmatic sends it as "up". That must not clear a failure.
    if ping.outcome == "success" and ("status", "up") in fields and ("msg", "start") in fields:
        return Ping(job.id, "start")
    return ping


def _from_path(job: Checkpoint, path: str) -> Ping:
    """The ping that the path alone means.

    A slug must be this job's. Otherwise `/failed` would be a success, and one job could hide another.
    """
    match [word for word in path.lower().split("/") if word]:
        case []:
            return Ping(job.id, "success")
        case [word] if ping := _from_word(job, word):
            return ping
        case [slug] if _is_slug_of(job, slug):
            return Ping(job.id, "success")
        case [slug, word] if _is_slug_of(job, slug) and (ping := _from_word(job, word)):
            return ping
    raise Refusal(
        f"After the token may come this job's slug, /{job.id}, "
        "and then /start, /fail, /log or an exit status. Each job has a token of its own"
    )


def _from_word(job: Checkpoint, word: str) -> Ping | None:
    if word in _SIGNALS:
        return Ping(job.id, _SIGNALS[word])
    number = _EXIT_STATUS.fullmatch(word)
    if number is None:
        return None
    digits = (number["decimal"] or number["hexadecimal"]).lstrip("0")
    if not digits:
        return Ping(job.id, "success", 0)
    if len(digits) > _MOST_DIGITS:
        return Ping(job.id, "failure")
    return Ping(job.id, "failure", int(number["sign"] + digits, 10 if number["decimal"] else 16))


def _is_slug_of(job: Checkpoint, slug: str) -> bool:
    """Healthchecks makes a slug from a check's name, so a client may have that in place of the id."""
    return slug in (job.id, "-".join(re.findall(r"\w+", job.own_name.lower())))
