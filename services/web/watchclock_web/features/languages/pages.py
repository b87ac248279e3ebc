"""The page for choosing a language, and the script that has every language's words for browsers."""

import subprocess
import sys
from functools import cache, partial
from pathlib import Path
from urllib.parse import urlsplit

from flask import Blueprint, Response, jsonify, redirect, render_template, request, session
from flask.typing import ResponseReturnValue

from watchclock_shared.errors import Refusal
from watchclock_shared.text.language import catalogues, known_language, languages
from watchclock_web.core.access.callers import CHOSEN_LANGUAGE, caller, is_known
from watchclock_web.core.access.roles import needs
from watchclock_web.core.api.inputs import if_local, local_path, read_body
from watchclock_web.core.api.parameters import Body
from watchclock_web.core.context import context

choice = Blueprint("language", __name__)


@choice.route("/language", methods=["GET", "POST"])
@needs(None)
def page() -> ResponseReturnValue:
    if request.method != "POST":
        # The way back is not in the link, since a page's address may be a secret that it must not show.
        came_from = urlsplit(request.referrer or "")._replace(scheme="", netloc="").geturl()
        return render_template("language.html", back=if_local(came_from) or "/")
    code = _known(request.form.get("language"))
    if is_known() and (person := caller().person):
        context().accounts.set_language(person.id, code)
    else:
        session[CHOSEN_LANGUAGE] = code
    return redirect(local_path("next") or "/")


class ChoiceOnPhone(Body):
    person: str
    language: str


@choice.post("/patrol/language")
@needs("guard")
def chosen_on_phone() -> Response:
    """It names who chose, since the phone may have changed hands before it had a signal."""
    body = read_body(ChoiceOnPhone)
    person = caller().person
    if person is None or person.author_id != body.person:
        raise Refusal("Only someone who has this phone can choose their language on it", 409)
    context().accounts.set_language(person.id, _known(body.language))
    return jsonify(ok=True)


@choice.get("/static/languages.js")
@needs(None)
def words_for_browsers() -> Response:
    words = context().threads("languages").run(partial(_words_for_browsers, *catalogues()))
    response = Response(b"const TRANSLATIONS = %b;\n" % words, mimetype="text/javascript")
    response.cache_control.public = True
    return response


@cache
def _words_for_browsers(*files: Path) -> bytes:
    """They are read in a process of their own, which takes Babel's memory with it when it ends."""
    command = [sys.executable, "-P", "-m", "watchclock_shared.text.translation", *map(str, files)]
    return subprocess.run(command, stdout=subprocess.PIPE, check=True, timeout=30).stdout


def _known(tag: str | None) -> str:
    if code := known_language([tag]):
        return code
    raise Refusal(f"A language is one of {', '.join(languages())}", field="language")
