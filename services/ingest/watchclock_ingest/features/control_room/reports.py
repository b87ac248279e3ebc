"""The paths at which a site reports, tries its address, hands in its pictures, and asks about an operator."""

from collections.abc import Callable, Iterator
from functools import partial
from http import HTTPStatus
from typing import TypeVar

from pydantic import ValidationError
from werkzeug import Response
from werkzeug.routing import Rule
from werkzeug.wrappers import Request as HttpRequest

from watchclock_ingest.bodies import SMALL_BODY
from watchclock_ingest.front import Front
from watchclock_ingest.reading.model import Request
from watchclock_shared.errors import Refusal
from watchclock_shared.features.control_room.link import (
    LARGEST_PICTURE,
    LARGEST_REPORT,
    OperatorClaim,
    SiteReply,
    SiteReport,
)
from watchclock_shared.features.control_room.messages import AskOperator
from watchclock_shared.features.control_room.site import WatchedSite
from watchclock_shared.messages.wire import decode, encode
from watchclock_shared.runtime.server import event_for
from watchclock_shared.storage.pictures import picture_name, picture_path

from .desk import Desk, too_fast

T = TypeVar("T")
_COST_OF_ASKING = 10_000  # for a picture, in bytes
_LARGEST_CLAIM = 1024
_WEB_ANSWERS_IN_SECONDS = 3


def paths(front: Front) -> Iterator[Rule]:
    def path(rule: str, method: str, answer: Callable[..., Response]) -> Rule:
        return Rule(f"/sites/<token>{rule}", endpoint=partial(_for_its_site, front, answer), methods=[method])

    yield path("", "POST", _report)
    yield path("", "GET", _say_who)
    yield path("/operators", "POST", _say_who_operator_is)
    yield path("/pictures/<name>", "PUT", _keep_picture)
    yield path("/pictures/<name>", "HEAD", _has_picture)


def _for_its_site(
    front: Front, answer: Callable[..., Response], http: HttpRequest, token: str, **parameters: str
) -> Response:
    site = front.ingest.host.site.holder.get(token)
    if not isinstance(site, WatchedSite):
        front.admission.note_wrong_token(http)
        raise Refusal("No site has this token; copy its address from the control room's Setup page", 401)
    try:
        return answer(front, http, site, **parameters)
    except Refusal as refusal:
        reply = front.refuse(refusal.status, str(refusal))
        if "Retry-After" in reply.headers:
            reply.headers["Retry-After"] = "3"  # a site that waited the usual minute would be called silent
        return reply


def _report(front: Front, http: HttpRequest, site: WatchedSite) -> Response:
    desk = front.ingest.worker(Desk)
    size = _size_of(http, LARGEST_REPORT)
    desk.line(site).requests.spend(
        1 + size // SMALL_BODY, front.ingest.host.clock.running(), too_fast("reports")
    )
    report = front.receiver.read(partial(_read, SiteReport), http, front.receiver.describe(http, "/"))
    if committed := desk.take(site, report):
        front.wait_for(committed)
    return front.accept(encode(desk.reply(site)))


def _say_who(front: Front, _http: HttpRequest, site: WatchedSite) -> Response:
    name, tunnel = front.ingest.host.site.settings.label, front.ingest.worker(Desk).tunnel_for(site)
    return front.accept(encode(SiteReply(name=name, site_name=site.label, tunnel=tunnel)))


def _say_who_operator_is(front: Front, http: HttpRequest, site: WatchedSite) -> Response:
    """Asks the web service, which has the accounts."""
    host = front.ingest.host
    _size_of(http, _LARGEST_CLAIM)
    front.ingest.worker(Desk).line(site).operator_checks.spend(1, host.clock.running(), too_fast("questions"))
    claim = front.receiver.read(partial(_read, OperatorClaim), http, front.receiver.describe(http, "/"))
    answer = host.rpc.ask("web", AskOperator(site.id, claim))
    event_for(answer).wait(_WEB_ANSWERS_IN_SECONDS)
    if answer.cancel():
        raise Refusal("The control room's web service is not answering", HTTPStatus.SERVICE_UNAVAILABLE)
    return front.accept(encode(answer.result()))


def _has_picture(front: Front, _http: HttpRequest, site: WatchedSite, name: str) -> Response:
    _spend_on_pictures(front, site, _COST_OF_ASKING)
    return Response(
        status=HTTPStatus.OK if picture_path(front.ingest.host.data, name) else HTTPStatus.NOT_FOUND
    )


def _keep_picture(front: Front, http: HttpRequest, site: WatchedSite, name: str) -> Response:
    _spend_on_pictures(front, site, _COST_OF_ASKING + _size_of(http, LARGEST_PICTURE))

    def keep(request: Request) -> None:
        content = request.body
        if picture_name(content) != name:
            raise Refusal("A picture is a JPEG, PNG or GIF, and its name is its SHA-256 with its suffix")
        if not front.ingest.pictures.save(content, front.ingest.host.site.settings):
            raise Refusal("There is no room for pictures", HTTPStatus.INSUFFICIENT_STORAGE)

    front.receiver.read(keep, http, front.receiver.describe(http, "/"))
    return front.accept(b'{"ok": true}')


def _spend_on_pictures(front: Front, site: WatchedSite, size: int) -> None:
    front.ingest.worker(Desk).line(site).picture_bytes.spend(
        size, front.ingest.host.clock.running(), too_fast("pictures")
    )


def _size_of(http: HttpRequest, largest: int) -> int:
    """It must be known beforehand, so that too much is refused unread."""
    if http.content_length is None:
        raise Refusal("The request needs a Content-Length", HTTPStatus.LENGTH_REQUIRED)
    if http.content_length > largest:
        raise Refusal(
            f"The body is over the limit of {largest // 1024:,} KiB", HTTPStatus.REQUEST_ENTITY_TOO_LARGE
        )
    return http.content_length


def _read(shape: type[T], request: Request) -> T:
    try:
        return decode(shape, request.body)
    except ValidationError as error:
        first = error.errors(include_input=False)[0]
        where = ".".join(str(part)[:40] for part in first["loc"])
        raise Refusal(f"This is not a site's report. {where or 'Its body'}: {first['msg'][:200]}") from None
