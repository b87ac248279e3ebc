"""Makes one push through Apprise. Nothing of a target's URL leaves this module and `sending/`."""

import re
import socket
import time
from dataclasses import replace
from pathlib import Path
from typing import Any

from watchclock_shared.messages.commands import PushResult
from watchclock_shared.site.model import Destination, ScheduledReport, Target
from watchclock_shared.storage.pictures import picture_path

from .rules.push_text import Priority, Push
from .rules.refusals import Exchange, error_in_body, redirect_error
from .sending.exchanges import recorded_exchanges
from .sending.layout import Layout, plain_link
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
        return "its url has several recipients, so a retry could tell some twice; give each a [[notify]]"
    return None


def _unfit_for_reports(plugin: Any) -> str | None:
    if not plugin.attachment_support or service_of(plugin) in _ONLY_PICTURES:
        return "its service cannot carry a PDF; use one that takes attachments, such as mailtos://"
    # A server that refuses one copy has still delivered the others, and Apprise calls that a failure.
    if len(plugin) > 1 or getattr(plugin, "cc", None) or getattr(plugin, "bcc", None):
        return "its url has several recipients, so a retry could send some two copies; give each a [[report]]"
    if is_mail(plugin) and not plugin.targets:
        return "its url has no valid recipient; end it with ?to=client@example.com"
    return None


def send_with_file(report: ScheduledReport, push: Push, file: Path, timeout: float) -> PushResult:
    """Unlike an alert's picture, the file is the point, so nothing is sent without it."""
    plugin = plugin_for(report, push)
    with recorded_exchanges() as exchanges:
        result = _notify(plugin, push, file, trims=True, timeout=timeout)
    if result.error:
        return result
    return PushResult(_hidden_error(plugin, report, exchanges))


def send(data: Path, target: Target, push: Push, timeout: float = TIMEOUT_SECONDS) -> PushResult:
    if push.link:
        push = replace(push, link=plain_link(push.link))
    plugin = plugin_for(target, push)
    if plugin is None:
        return PushResult(url_mistake(target))
    trims = url_options(target).get("overflow") not in ("upstream", "split")
    picture = picture_path(data, push.picture) if plugin.attachment_support else None
    arrived = _remember_parts(plugin)
    with recorded_exchanges() as exchanges:
        result = _notify(plugin, push, picture, trims, timeout)
        if result.error and picture and (arrived or not result.uncertain):
            # The target may have refused only the picture, and that must not cost the alert.
            result = _notify(plugin, push, None, trims, timeout)
    if result.error:
        return result
    return PushResult(_hidden_error(plugin, target, exchanges))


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


def _notify(plugin: Any, push: Push, file: Path | None, trims: bool, timeout: float) -> PushResult:
    import apprise

    # For these, Apprise's time to connect is also the time allowed for each later answer of the server.
    has_one_timeout = is_mail(plugin) or service_of(plugin) in ("XMPP", "Aprs")
    plugin.socket_connect_timeout = timeout if has_one_timeout else min(_CONNECT_SECONDS, timeout)
    plugin.socket_read_timeout = timeout
    layout = Layout(plugin)
    title, body = layout.title_and_body(push, trims)
    started = time.monotonic()
    result = apprise.Apprise(plugin).notify(
        body,
        title,
        notify_type=apprise.NotifyType(_TYPES[push.priority]),
        body_format=layout.format,
        attach=str(file) if file else None,
        timeout=timeout + _CONNECT_SECONDS,
    )
    if result:
        return PushResult()
    if time.monotonic() - started >= timeout:
        if is_mail(plugin) and not _takes_connections(plugin.smtp_host, plugin.port):
            return _UNREACHED  # the time went on connecting, so the usual quick retries are safe
        return PushResult(f"no answer in {timeout:g} s", uncertain=True)
    # Apprise's log holds topics and hosts, so only the status is taken from it.
    status = re.search(r"error=(\d{3})", " ".join(entry.message for entry in result.logs()))
    if status:
        return PushResult(f"it answered with status {status[1]}")
    return _UNREACHED


def _takes_connections(host: str, port: int) -> bool:
    try:
        socket.create_connection((host, port), _CONNECT_SECONDS).close()
    except OSError:
        return False
    return True


def _hidden_error(plugin: Any, target: Destination, exchanges: list[Exchange]) -> str | None:
    """Why a push that Apprise calls delivered was not."""
    # Some webhooks do their work and then redirect to its result. Their URL says so with `redirect=yes`.
    trusts_redirects = "redirect" in url_options(target) and plugin.redirects
    if not trusts_redirects and (error := redirect_error(exchanges)):
        return error
    return error_in_body(service_of(plugin), exchanges)
