"""What holds for every page."""

import csv
import io

import pytest
from pypdf import PdfReader

from tests.support.sites import checkpoint, device, job, target, watcher

TRICKY = "=1+1 <script>x</script>"
PAGES = ["/", "/history", "/history/events", "/history/actions", "/report", "/setup", "/people"]


@pytest.fixture
def site(website):
    parts = [device(), checkpoint(name=TRICKY, threshold="1m"), job(), watcher(), target()]
    return website(*parts).add_people("admin").event("fall", TRICKY).until("2m")


def test_names_are_text_on_every_page(site):
    admin = site.signed_in("admin")
    assert "&lt;script&gt;x" in admin.get("/").text
    for path in PAGES + [f"/alerts/{alert['id']}" for alert in site.items("alerts")]:
        page = admin.get(path)
        assert page.status_code == 200, path
        assert "<script>x" not in page.text, path
        assert "default-src 'none'" in page.headers["Content-Security-Policy"], path


def test_names_are_text_in_the_downloads(site):
    rows = list(csv.DictReader(io.StringIO(site.api("report?format=csv").data.decode("utf-8-sig"))))
    assert rows[0]["name"] == f"'{TRICKY}"
    assert TRICKY in PdfReader(io.BytesIO(site.api("report?format=pdf").data)).pages[0].extract_text()


def test_no_page_holds_a_token(site):
    admin = site.signed_in("admin")
    assert [path for path in PAGES if "-token-" in admin.get(path).text] == []
