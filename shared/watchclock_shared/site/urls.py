"""Refuses a site file with a target that could never be pushed to."""

from collections.abc import Callable, Collection, Sequence
from pathlib import Path

from ..errors import Refusal
from .mistakes import Mistake, SiteMistakes
from .model import Site, Target

UrlMistakes = Callable[[Sequence[Target]], Sequence[str | None]]
"""For each target, what is wrong with its url. Only the notifier's code can tell, so it is handed in."""


class UrlsUnchecked(Refusal):
    """The check itself failed, so the same file may pass later."""


def check_urls(
    site: Site, path: Path, content: bytes, url_mistakes: UrlMistakes, accepted: Collection[str] = ()
) -> None:
    """`content` is the file that the site was read from. The `accepted` urls are not checked again."""
    targets = [target for target in site.targets if target.url not in accepted]
    if not targets:
        return
    mistakes = [
        Mistake(("notify", site.targets.index(target), "url"), text, entry_id=target.id)
        for target, text in zip(targets, url_mistakes(targets), strict=True)
        if text
    ]
    if mistakes:
        raise SiteMistakes(path, content.decode("utf-8-sig"), mistakes)
