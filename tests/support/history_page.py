"""Reads History's page."""

import html
import re


def page(it, path="/history", status=200, **query):
    reply = it.api(path, query_string=query or None)
    assert reply.status_code == status
    return reply.text


def lines(it, path="/history", **query):
    """Each line's time and first sentence."""
    timeline = re.search('<ol class="panel timeline".*</ol>', page(it, path, **query), re.DOTALL)
    found = re.findall(
        r"<li><time>(.*?)(?:<small>|</summary>|</li>)", timeline[0] if timeline else "", re.DOTALL
    )
    return [" ".join(html.unescape(re.sub("<[^>]+>", "", each)).split()) for each in found]


def by(it, name, author_id, command, *arguments):
    it.ask(command(*arguments, id=it.rpc.new_id(), author=name, author_id=author_id, role="supervisor"))
    return it
