"""The pages for importing and exporting checkpoints. They load `steps.py` late, since it costs memory."""

from flask import Blueprint, Response
from flask.typing import ResponseReturnValue

from watchclock_siteedit.spreadsheets import LARGEST_FILE
from watchclock_web.core.access.roles import needs
from watchclock_web.core.api.endpoints import takes_uploads

importing = Blueprint("importing", __name__)


@importing.route("/setup/import", methods=["GET", "POST"])
@needs("admin")
@takes_uploads(LARGEST_FILE + 64 * 1024)  # with room for the form around the file
def page() -> ResponseReturnValue:
    from .steps import import_page

    return import_page()


@importing.get("/setup/export")
@needs("admin")
def export() -> Response:
    from .steps import download

    return download()
