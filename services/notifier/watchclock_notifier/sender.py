"""Makes one push through Apprise. Nothing of a target's URL leaves this module and `sending/`."""

import re
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, wait
from contextvars import copy_context
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from watchclock_shared.features.alerts.messages import PushResult
from watchclock_shared.features.sent_reports.site import ScheduledReport
from watchclock_shared.runtime.jobs import fulfil
from watchclock_shared.site.model import Target
from watchclock_shared.site.tables import Destination
from watchclock_shared.site.urls import SEVERAL_TO_MAIL, SEVERAL_TO_TELL
from watchclock_shared.storage.pictures import picture_path

from .rules.push_text import Priority, Push
from .rules.refusals import error_in_body, redirect_error
from .sending.exchanges import Recording, recorded_exchanges
from .sending.layout import Layout, plain_link
from .sending.mail import result_of, watched_mail
from .sending.plugins import is_mail, plugin_for, service_of, url_options

TIMEOUT_SECONDS = 30
_CONNECT_SECONDS = 10
_TYPES: dict[Priority, str] = {"low": "success", "info": "info", "warning": "warning", "critical": "failure"}
_UNREACHED = PushResult("it could not be reached, or refused")
# Apprise says that these take attachments, but they drop or refuse any that is not a picture or a film.
_ONLY_PICTURES = {
    "Pushover",
    "PushSafer",
    "Twitter",
    "Mastodon",
    "BlueSky",
    "SMSEagle",
    "GroupMe",
    "Instagram",
}


def url_mistake(target: Destination) -> str | None:
    plugin = plugin_for(target)
    if plugin is None and (web := re.match(r"http(s?)://", target.url.lower())):
        return f"to post each push to a web address, start its url with json{web[1]}:// in place of {web[0]}"
    if plugin is None:
        return "Apprise does not understand its url; see Apprise's list of services for the form"
    if isinstance(target, ScheduledReport):
        return _unfit_for_reports(plugin)
    if len(plugin) > 1:
        return SEVERAL_TO_TELL
    return None


def _unfit_for_reports(plugin: Any) -> str | None:
    if not plugin.attachment_support or service_of(plugin) in _ONLY_PICTURES:
        return "its service cannot carry a PDF; use one that takes attachments, such as mailtos://"
    # A server that refuses one copy has still delivered the others, and Apprise calls that a failure.
    if len(plugin) > 1 or getattr(plugin, "cc", None) or getattr(plugin, "bcc", None):
        return SEVERAL_TO_MAIL
    if is_mail(plugin) and not plugin.targets:
        return "its url has no valid recipient; end it with ?to=client@example.com"
    return None


def send_with_file(report: ScheduledReport, push: Push, file: Path, timeout: float) -> PushResult:
    """Sends a report. Unlike an alert's picture, the file is the point, so nothing is sent without it."""
    plugin = plugin_for(report, push)
    with recorded_exchanges() as http:
        return _checked(_try(plugin, report, push, file, timeout, http), plugin, report, http)


def send(data: Path, target: Target, push: Push, timeout: float = TIMEOUT_SECONDS) -> PushResult:
    if push.link:
        push = replace(push, link=plain_link(push.link))
    plugin = plugin_for(target, push)
    if plugin is None:
        return PushResult(url_mistake(target))
    picture = picture_path(data, push.picture) if plugin.attachment_support else None
    arrived = _remember_parts(plugin)
    with recorded_exchanges() as http:
        result = _try(plugin, target, push, picture, timeout, http)
        if result.error and picture and (arrived or not result.uncertain):
            # The target may have refused only the picture, and that must not cost the alert.
            result = _try(plugin, target, push, None, timeout, http)
    return _checked(result, plugin, target, http)


def _remember_parts(plugin: Any) -> set[str]:
    """Has the plugin skip, at a second try, what arrived at the first. Returns the set that it will fill.

    Some services take the text and the picture in separate requests. Plugins note each part for
    Apprise's own retries, but with those off nothing keeps the notes.
    """
    arrived: set[str] = set()  # by `repr`, since some plugins name a part with a list or a dict
    if plugin.overflow_mode != "split":  # each piece of a split text makes the same notes
        plugin.mark_delivered = lambda key, per_message=False: arrived.add(repr(key))
        plugin.is_delivered = lambda key, per_message=False: repr(key) in arrived
    return arrived


def _try(
    plugin: Any, target: Destination, push: Push, file: Path | None, timeout: float, http: Recording
) -> PushResult:
    """One try. If it got as far as sending and was not answered, it is uncertain."""
    started = time.monotonic()
    with watched_mail() as mail:
        sent = _within(timeout + _CONNECT_SECONDS, _prepared(plugin, target, push, file, timeout))
    if known := result_of(mail, plugin.user, plugin.password, timeout):
        return known
    if sent:
        return PushResult()
    if sent is None or time.monotonic() - started >= timeout:
        return PushResult(f"no answer in {timeout:g} s", uncertain=True)
    # Apprise's log holds topics and hosts, so only the status is taken from it.
    if status := re.search(r"error=(\d{3})", " ".join(entry.message for entry in sent.logs())):
        return PushResult(f"it answered with status {status[1]}")
    return (
        PushResult("the line dropped before it answered", uncertain=True) if http.unanswered else _UNREACHED
    )


def _prepared(
    plugin: Any, target: Destination, push: Push, file: Path | None, timeout: float
) -> Callable[[], Any]:
    """The call that sends it, and gives Apprise's result."""
    import apprise

    # For these, Apprise's time to connect is also the time allowed for each later answer of the server.
    has_one_timeout = is_mail(plugin) or service_of(plugin) in ("XMPP", "Aprs")
    plugin.socket_connect_timeout = timeout if has_one_timeout else min(_CONNECT_SECONDS, timeout)
    plugin.socket_read_timeout = timeout
    layout = Layout(plugin)
    trims = url_options(target).get("overflow") not in ("upstream", "split")
    title, body = layout.title_and_body(push, trims)
    return partial(
        apprise.Apprise(plugin).notify,
        body,
        title,
        notify_type=apprise.NotifyType(_TYPES[push.priority]),
        body_format=layout.format,
        attach=str(file) if file else None,
    )


def _within(seconds: float, work: Callable[[], Any]) -> Any:
    """Its result, or None if it has given none by then. A reply that trickles in escapes other limits."""
    done: Future[Any] = Future()
    threading.Thread(target=copy_context().run, args=[fulfil, done, work], daemon=True).start()
    return done.result() if wait([done], seconds).done else None


def _checked(result: PushResult, plugin: Any, target: Destination, http: Recording) -> PushResult:
    """Turns a push that Apprise calls delivered into a failure, if its replies show that it was not."""
    if result.error:
        return result
    # Some webhooks do their work and then redirect to its result. Their URL says so with `redirect=yes`.
    trusts_redirects = "redirect" in url_options(target) and plugin.redirects
    if not trusts_redirects and (error := redirect_error(http.exchanges)):
        return PushResult(error)
    return PushResult(error_in_body(service_of(plugin), http.exchanges))
