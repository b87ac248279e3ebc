"""Refuses a site file with a target or a report that could never be sent to."""

from collections.abc import Callable, Collection, Sequence
from pathlib import Path

from watchclock_shared.errors import Refusal

from .mistakes import Mistake, SiteMistakes
from .model import Site
from .tables import Destination

UrlMistakes = Callable[[Sequence[Destination]], Sequence[str | None]]
"""For each one, what is wrong with its url. Only the notifier's code can tell, so it is handed in."""


SEVERAL_TO_TELL = "its url has several recipients, so a retry could tell some twice; give each a [[notify]]"
SEVERAL_TO_MAIL = (
    "its url has several recipients, so a retry could send some two copies; give each a [[report]]"
)
_IN_A_FORM = {
    SEVERAL_TO_TELL: "Its URL has several recipients, so a retry could tell some twice; add one for each.",
    SEVERAL_TO_MAIL: "Its URL has several recipients, so a retry could send two copies; add one for each.",
}


class UrlsUnchecked(Refusal):
    """The check itself failed, so the same file may pass later."""


def urls_in(site: Site) -> set[tuple[str, str]]:
    """Each with its table, since a url that suits pushes may be unable to carry a report."""
    return {(table, entry.url) for table, _, entry in _destinations(site)}


def check_urls(
    site: Site,
    path: Path,
    content: bytes,
    url_mistakes: UrlMistakes,
    accepted: Collection[tuple[str, str]] = (),
) -> None:
    """Refuses a site with a url that could never be sent to, unless it is among those `accepted` before."""
    unchecked = [
        (table, index, entry)
        for table, index, entry in _destinations(site)
        if (table, entry.url) not in accepted
    ]
    if not unchecked:
        return
    texts = url_mistakes([entry for _, _, entry in unchecked])
    mistakes = [
        Mistake((table, index, "url"), text, entry_id=entry.id, in_a_form=_IN_A_FORM.get(text))
        for (table, index, entry), text in zip(unchecked, texts, strict=True)
        if text
    ]
    if mistakes:
        raise SiteMistakes(path, content.decode("utf-8-sig"), mistakes)


def _destinations(site: Site) -> list[tuple[str, int, Destination]]:
    tables: dict[str, Sequence[Destination]] = {"notify": site.targets, "report": site.reports}
    return [(table, index, entry) for table, entries in tables.items() for index, entry in enumerate(entries)]
