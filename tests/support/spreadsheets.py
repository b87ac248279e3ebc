"""Files to import, and a site file to import them into."""

import io
import zipfile

import openpyxl

from tests.support import sites
from watchclock_shared.site.load import load_site
from watchclock_siteedit.editing import SiteFile
from watchclock_siteedit.spreadsheets.plan import Defaults
from watchclock_siteedit.spreadsheets.planning import plan_import
from watchclock_siteedit.spreadsheets.reading import choose_listing, read_listings


def workbook(*rows, prepare=lambda sheet: None, **other_sheets):
    """The other sheets come first."""
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    prepare(book.active)
    for name, other_rows in other_sheets.items():
        other = book.create_sheet(name, 0)
        for row in other_rows:
            other.append(row)
    file = io.BytesIO()
    book.save(file)
    return file.getvalue()


def with_xml_replaced(content, old, new):
    """For what Excel writes and openpyxl does not."""
    file = io.BytesIO()
    with (
        zipfile.ZipFile(io.BytesIO(content)) as before,
        zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as after,
    ):
        assert any(old in before.read(name) for name in before.namelist())
        for name in before.namelist():
            after.writestr(name, before.read(name).replace(old, new))
    return file.getvalue()


class Importer:
    def __init__(self, folder, *parts):
        self.path = folder / "site.toml"
        self.path.write_text(sites.HEADER + "".join(parts))

    @property
    def site(self):
        return load_site(self.path)

    def plan(self, content, sheet=None, **defaults):
        listings = read_listings(content.encode() if isinstance(content, str) else content)
        return plan_import(choose_listing(listings, sheet), self.site, Defaults(**defaults))

    def run(self, content, **options):
        SiteFile(self.path, lambda targets: []).edit(self.plan(content, **options).apply)
        return self.site
