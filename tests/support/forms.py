"""Fills in a page's form as a browser with no scripts would."""

import re
from html import unescape
from html.parser import HTMLParser

from werkzeug.datastructures import MultiDict


class _Inputs(HTMLParser):
    """What the page's own form would send if nobody touched it."""

    def __init__(self, html):
        super().__init__()
        self.action = None
        self.sent = MultiDict()
        self._select = None
        self._is_in_template = False
        self.feed(html[html.index("<main") : html.index("</main>")])

    def handle_starttag(self, tag, pairs):
        attributes = dict(pairs)
        name = attributes.get("name")
        self._is_in_template |= tag == "template"
        if self._is_in_template:
            return
        if tag == "form":
            self.action = attributes["action"]
        elif tag == "select":
            self._select = name
        elif tag == "option" and self._select:
            if "selected" in attributes or self._select not in self.sent:
                self.sent[self._select] = attributes["value"]
        elif tag == "input" and name:
            is_a_choice = attributes.get("type") in ("checkbox", "radio")
            if not is_a_choice or "checked" in attributes:
                self.sent.add(name, attributes.get("value", ""))

    def handle_endtag(self, tag):
        if tag == "template":
            self._is_in_template = False
        if tag == "select":
            self._select = None


class OpenForm:
    """`reply` is the page that it is on."""

    def __init__(self, visitor, reply):
        self._visitor = visitor
        self.reply = reply
        inputs = _Inputs(reply.text)
        self._action = inputs.action
        self.inputs = inputs.sent

    def send(self, typed=None, /, **more):
        """A list gives an input several values, and an empty one unticks it."""
        sent = self.inputs.copy()
        for name, value in ((typed or {}) | more).items():
            sent.setlist(name, value if isinstance(value, list) else [value])
        return self._visitor.post(self._action, data=sent)

    def save(self, typed=None, /, **more):
        reply = self.send(typed, **more)
        assert reply.status_code == 302, re.findall(r'class="problem".*', reply.text)
        return reply

    def refused(self, typed=None, /, **more):
        reply = self.send(typed, **more)
        assert reply.status_code in (400, 409)
        return OpenForm(self._visitor, reply)

    @property
    def words(self):
        return unescape(re.sub(r"<[^>]*>", "", self.reply.text))

    @property
    def mistakes(self):
        """By the field that each is shown beside."""
        found = re.findall(r'id="([\w.]+)-mistake".*?<span>(.*?)</span>', self.reply.text)
        return {key: unescape(words) for key, words in found}


def open_form(visitor, path):
    reply = visitor.get(f"/setup/edit/{path}")
    assert reply.status_code == 200
    return OpenForm(visitor, reply)
