"""Lays a push out for one service: in its format, within its limits, and with a link that works."""

import json
from contextlib import suppress
from typing import Any
from urllib.parse import quote

from ..rules.push_text import Push, link_label
from ..rules.trimming import Parts, trim, without_middle
from .plugins import service_of

# Apprise treats these as plain text, yet their apps render Markdown.
_MARKDOWN_ANYWAY = {"Discord", "Guilded", "Mattermost", "Zulip", "Revolt"}
# What Apprise puts around a title when it moves it into the body.
_TITLE_MARKUP = {"text": "\r\n", "markdown": "# \n", "html": "<b></b><br />\r\n"}
# ntfy turns a message of over 4,096 bytes into an attached file. Apprise does so too, by the length of
# its JSON, in which no character is shorter than in UTF-8. So that length is the one to keep down.
_NTFY_JSON_LENGTH = 4096


def plain_link(link: str) -> str:
    """The same address in ASCII, as a header needs, and with nothing that ends a link or a button."""
    import requests

    request = requests.PreparedRequest()
    with suppress(requests.RequestException):
        request.prepare_url(link, None)  # this gives a host in another script its ASCII name
    return quote(request.url or link, safe=":/?@&=#%[]")


class Layout:
    """The title and body to hand to Apprise, already in `format`, so that it escapes nothing again."""

    def __init__(self, plugin: Any) -> None:
        self._plugin = plugin
        self._service = service_of(plugin)
        self.format: str = plugin.resolve_format("text").value

    def title_and_body(self, push: Push, trims: bool) -> tuple[str, str]:
        parts = Parts(push.title, push.body, push.link, link_label(push))
        if trims:
            if self._plugin.title_maxlen > 0:
                parts = parts._replace(title=self._title_that_fits(parts.title))
            parts = trim(parts, self._fits)
        return self._title(parts.title), self._body(parts)

    def _title_that_fits(self, whole: str) -> str:
        length = min(len(whole), self._plugin.title_maxlen)
        while len(self._title(without_middle(whole, length))) > self._plugin.title_maxlen:
            length -= 1
        return without_middle(whole, length)

    def _fits(self, parts: Parts) -> bool:
        plugin = self._plugin
        text = self._body(parts)
        if plugin.title_maxlen <= 0 or plugin.overflow_amalgamate_title:
            text = self._title(parts.title) + _TITLE_MARKUP[self.format] + text
        if self._service == "Ntfy":
            return len(json.dumps(text)) <= _NTFY_JSON_LENGTH
        as_sent = plugin.dialect_convert(text, plugin.resolve_format("text"))
        return bool(max(len(text), len(as_sent)) <= plugin.body_maxlen)

    def _title(self, title: str) -> str:
        if self.format == "html" and self._plugin.title_maxlen > 0:
            return title  # it travels apart from the HTML, like the subject of a mail
        return self._escaped(title)

    def _body(self, parts: Parts) -> str:
        lines = parts.body.splitlines()
        if 0 < self._plugin.body_max_line_count <= len(lines):
            lines = [" ".join(lines)]  # Apprise would drop the last lines, and the link is one of them
        body = self._escaped("\n".join(lines))
        if not parts.link:
            return body
        link = self._link(parts.link, parts.label)
        if not body:
            return link
        return body + self._escaped("\n") + link

    def _link(self, link: str, label: str | None) -> str:
        if self.format == "markdown":
            # Escapes would become part of a bare address, and without them its underscores are italics.
            return f"[{label or 'Link'}]({link})"
        line = f"{label}: {link}" if label else link
        return self._escaped(line) if self.format == "html" else line

    def _escaped(self, text: str) -> str:
        from apprise.conversion import convert_between

        if self.format == "markdown" or self._service in _MARKDOWN_ANYWAY:
            return str(convert_between("text", "markdown", _without_mentions(text)))
        return str(convert_between("text", self.format, text))


def _without_mentions(text: str) -> str:
    """An invisible character after each @, so that a camera named "@everyone" calls nobody."""
    return text.replace("@", "@\N{WORD JOINER}")
