"""Sets up Apprise's sender for a target, which Apprise calls a plugin."""

import logging
from base64 import b64encode
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from watchclock_notifier.rules.push_text import Priority, Push, link_label
from watchclock_shared.site.tables import Destination

_LEVELS: tuple[Priority, ...] = ("low", "info", "warning", "critical")
# Each service's own words for those levels, in that order, where it has priorities at all.
_PRIORITIES: dict[str, tuple[object, ...]] = {
    "Ntfy": ("low", "default", "high", "max"),
    "Gotify": (3, 5, 8, 10),
    "Pushover": (-1, 0, 0, 1),  # its 2 repeats until answered, so it is used only if the URL asks for it
    "Prowl": (-1, 0, 1, 2),
    "Join": (-1, 0, 1, 2),
    "PushSafer": (-1, 0, 1, 2),
    "Opsgenie": (5, 4, 3, 1),
    "Jira": (5, 4, 3, 1),
}


def service_of(plugin: Any) -> str:
    """The name by which our tables know a service: that of Apprise's class, without its prefix."""
    return type(plugin).__name__.removeprefix("Notify")


def is_mail(plugin: Any) -> bool:
    return hasattr(plugin, "smtp_host")


def url_options(target: Destination) -> dict[str, str]:
    """The options that are written in the target's URL, after its question mark."""
    return dict(_settings(target).get("qsd", {}))


def plugin_for(target: Destination, push: Push | None = None) -> Any:
    """Apprise's sender for a target, or None if it does not understand the URL."""
    plain = _instantiate(_settings(target))
    if plain is None or push is None:
        return plain
    service = service_of(plain)
    plugin = _instantiate(_settings(target) | _for_push(service, url_options(target), push))
    if service == "Ntfy" and push.link:
        # Apprise quotes this as it sends it. Given as a setting, it would be quoted twice.
        plugin.click = unquote(push.link)
    return plugin


def _for_push(service: str, options: dict[str, str], push: Push) -> dict[str, object]:
    """What this push adds to the settings in the target's URL."""
    extra: dict[str, object] = {}
    # A URL's own priority is for problems. An all-clear must not ring like an emergency.
    keeps_own_priority = options.get("priority") and push.priority != "low"
    if service in _PRIORITIES and not keeps_own_priority:
        extra["priority"] = _PRIORITIES[service][_LEVELS.index(push.priority)]
    if service in ("Opsgenie", "Jira"):
        # Any other action is about an earlier alert, which Apprise has no memory of. It would then
        # make no request, and report success.
        extra["action"] = "new"
    if service == "Ntfy" and push.acknowledges:
        extra["actions"] = _ntfy_button(push)
    if options.get("overflow") != "split":
        extra["overflow"] = "upstream"  # we trim the text, since Apprise would cut off the link
    return extra


def _ntfy_button(push: Push) -> str:
    """It travels in a header, where ntfy reads other scripts as RFC 2047 encodes them."""
    label = link_label(push).replace(",", " ").replace(";", " ")
    button = f"http, {label}, {push.link}, method=POST, clear=true"
    return button if button.isascii() else f"=?UTF-8?B?{b64encode(button.encode()).decode()}?="


def _settings(target: Destination) -> dict[str, Any]:
    """What Apprise reads in the URL, or nothing if it does not understand it."""
    from apprise.plugins import url_to_dict

    logging.getLogger("apprise").propagate = False  # its log prints the secrets in a URL
    service = _class_for(target.url.strip().partition("://")[0].lower())
    try:
        # Only all of Apprise can tell whose a service's own web address is, such as a Discord webhook's.
        return (
            service.parse_url(target.url.replace("/#", "/%23")) if service else url_to_dict(target.url)
        ) or {}
    except ValueError:
        return {}


def _instantiate(settings: dict[str, Any]) -> Any:
    import apprise

    service = _class_for(settings.get("schema", ""))
    if service is None or not service.enabled:
        return None
    # With a time limit of its own, it would send on a small pool of threads that hanging targets can fill.
    asset = apprise.AppriseAsset(
        app_id="Watchclock", app_desc="Watchclock", image_url_mask="", image_url_logo="", service_timeout=0
    )
    # Its own retries can deliver several copies, and "optional" would report a failure as success.
    ours = {"retry": 0, "optional": False, "tag": set(), "asset": asset}
    try:
        plugin = service(**settings | ours)
    except Exception:  # each service refuses bad settings with an exception of its own choosing
        return None
    return plugin if plugin.enabled else None


@cache
def _class_for(scheme: str) -> Any:
    """Apprise's class for URLs of that scheme, or None.

    Apprise's own way to find it loads every service that it knows, which takes 12 MiB for good. This loads
    only those whose source mentions the scheme, and stops at the one that claims it.
    """
    from apprise import NotifyBase, plugins

    folder = Path(plugins.__file__).parent
    mention = f'"{scheme}"'.encode()
    mentioning = [path for path in sorted(folder.rglob("*.py")) if mention in path.read_bytes()]
    for path in sorted(mentioning, key=lambda path: b"protocol = " + mention not in path.read_bytes()):
        module = import_module(f"apprise.plugins.{path.relative_to(folder).parts[0].removesuffix('.py')}")
        for each in vars(module).values():
            if NotifyBase in getattr(each, "__mro__", ()) and scheme in each.schemas(each):
                return each
    return None
