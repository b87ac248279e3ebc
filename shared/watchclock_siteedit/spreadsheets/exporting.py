"""A site's checkpoints as rows of text, with no tag and no token."""

from watchclock_shared.features.checkpoints.site import Checkpoint
from watchclock_shared.site.model import Site

from .csv_files import write_csv
from .header import EXPORTED
from .sheet import Secrets, one_line, trimmed
from .values import spell
from .xlsx_files import write_xlsx

WRITERS = {"csv": write_csv, "xlsx": write_xlsx}


def export(site: Site, format: str) -> bytes:
    """The site's checkpoints as a file, whose import would change nothing."""
    secrets = Secrets([*site.holder, *site.tagged])
    rows = [list(EXPORTED)]
    for point in site.checkpoints:
        cells = exported_cells(point, site, secrets)
        rows.append([cells[key] for key in EXPORTED])
    return WRITERS[format](rows)


def exported_cells(point: Checkpoint, site: Site, secrets: Secrets) -> dict[str, str]:
    """A checkpoint's cells with every secret hidden, since a token may have been typed into a name."""
    cells = {key: secrets.hide(text) for key, text in as_text(point, site).items()}
    if cells["id"] != point.id:
        return cells | {"id": "", "name": secrets.hide(one_line(point.own_name))}
    return cells


def as_text(point: Checkpoint, site: Site) -> dict[str, str]:
    """A checkpoint's values as text, by key. What the checkpoint does not have is empty."""
    return {
        "id": point.id,
        "name": one_line(point.name or ""),
        "area": one_line(point.area or ""),
        "rule": point.rule,
        "device": point.device or "",
        "source": trimmed(point.source or ""),
        "kinds": trimmed("; ".join(point.kinds or [])),
        "threshold": spell(point.threshold) if point.threshold else "",
        "severity": point.severity or "",
        "duty": one_line("; ".join(point.duty.lines)),
        "covered_by": "; ".join(point.covered_by),
        "break": spell(point.break_) if point.break_ else "",
        "route": "; ".join(route.id for route in site.routes_through.get(point.id, [])),
    }
