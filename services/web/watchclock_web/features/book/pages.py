"""One entry's page in the occurrence book. The book itself is History."""

from typing import Any

from flask import Blueprint, render_template
from flask.blueprints import BlueprintSetupState

from watchclock_shared.features.book import messages
from watchclock_shared.features.book.messages import AskEntries, AskEntry, AskReleasedEntry, Entry
from watchclock_shared.features.checkpoints.words import SENT_LATE_AFTER
from watchclock_web.core.access.callers import is_a_client
from watchclock_web.core.access.roles import needs
from watchclock_web.core.api.parameters import SEARCH_SECONDS, number_in
from watchclock_web.core.context import ask, context
from watchclock_web.core.photographs import LARGEST_FILE

book = Blueprint("book", __name__)


@book.get("/entries/<number>")
@needs("client")
def entry_page(number: str) -> str:
    released = ask(AskReleasedEntry(number_in(number, "entry"), preview=not is_a_client()))
    if is_a_client():
        from watchclock_reports.document.activity import entry_row  # loaded at first use

        return render_template("released_entry.html", it=entry_row(context().site.zone, released))
    entry = ask(AskEntry(released.number))
    return render_template(
        "entry.html",
        it=entry,
        inherited_photos=released.photos - entry.photos,
        corrected=ask(AskEntry(entry.corrects)) if entry.corrects else None,
        corrections=[ask(AskEntry(each)) for each in entry.corrected_by],
    )


@book.app_template_global()
def entries_about(**subject: Any) -> list[Entry]:
    """The entries about an alert or a round, for its page."""
    return ask(AskEntries(**subject), seconds=SEARCH_SECONDS).items


@book.record_once
def _share_limits(state: BlueprintSetupState) -> None:
    state.app.jinja_env.globals["BOOK"] = {
        "categories": messages.CATEGORIES,
        "longest_category": messages.LONGEST_CATEGORY,
        "most_photos": messages.MOST_PHOTOS,
        "largest_photo": LARGEST_FILE,
        "late_after": SENT_LATE_AFTER,
    }
