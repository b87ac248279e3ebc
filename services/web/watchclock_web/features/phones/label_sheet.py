"""Which labels go on a sheet, and the QR code of each."""

from dataclasses import dataclass

from watchclock_shared.errors import Refusal
from watchclock_shared.features.checkpoints.site import Checkpoint
from watchclock_shared.features.phones.tags import label_url
from watchclock_shared.site.model import Site
from watchclock_shared.vocabulary import fold

_LONG_TEXT = 70  # characters in all, past which a label's words are set smaller


@dataclass(frozen=True)
class Label:
    point: Checkpoint
    url: str
    svg: str
    is_wordy: bool


def chosen_points(site: Site, checkpoint: str, area: str, route: str) -> list[Checkpoint]:
    """Those with a tag that fit each choice that is not empty. A route's come in the order of its walk."""
    if checkpoint and checkpoint not in site.checkpoint:
        raise Refusal("There is no such checkpoint", 404)
    if route and route not in site.route:
        raise Refusal("There is no such route", 404)
    points = site.checkpoints
    if route:
        points = [site.checkpoint[each] for each in site.route[route].checkpoints]
    if checkpoint:
        points = [point for point in points if point.id == checkpoint]
    if area:
        points = [point for point in points if fold(point.area or "") == fold(area)]
    return [point for point in points if point.tag]


def draw_labels(site: Site, points: list[Checkpoint]) -> list[Label]:
    """A large site takes seconds, so call it off the event loop."""
    labels = []
    for point in points:
        assert point.tag
        url = label_url(site, point.tag)
        length = len(point.label) + len(point.area or "") + len(site.settings.label)
        labels.append(Label(point, url, qr_code(url), is_wordy=length > _LONG_TEXT))
    return labels


def qr_code(url: str) -> str:
    """As SVG with no style attribute, which the pages' security policy would ignore."""
    import segno  # here, so that a site with no tags spends no memory on it

    # Level Q still reads with a quarter of it scuffed. Trying all eight masks would take five times as
    # long, to avoid patterns that a random tag does not make.
    code = segno.make_qr(url, error="Q", mask=2)
    return code.svg_inline(omitsize=True, light="#fff", svgclass=None, lineclass=None)
