"""Which urls a `[[report]]` may have."""

import pytest

from tests.support.sites import HEADER, table, target
from watchclock.commands.doctor import checked_site
from watchclock.runtime.url_check import url_mistakes, url_mistakes_from_subprocess
from watchclock_notifier.features.sent_reports.making import recipient_of
from watchclock_shared.errors import Refusal
from watchclock_shared.features.sent_reports.site import ScheduledReport
from watchclock_shared.site.watch import SiteWatch

MAIL = "mailtos://user:hunter2@example.com?to=client@example.com"
PICTURES_ONLY = "pover://hunter2@token"


def report(url):
    return ScheduledReport(id="client", url=url, every="month")


@pytest.mark.parametrize(
    ("url", "mistake"),
    [
        ("nonsense://hunter2", "does not understand"),
        ("gotify://127.0.0.1/hunter2", "cannot carry a PDF"),
        (PICTURES_ONLY, "cannot carry a PDF"),
        (f"{MAIL},boss@example.com", r"give each a \[\[report\]\]"),
        (f"{MAIL}&cc=boss@example.com", r"give each a \[\[report\]\]"),
    ],
)
def test_check_refuses_it_without_showing_it(tmp_path, url, mistake):
    path = tmp_path / "site.toml"
    path.write_text(HEADER + table("report", id="client", url=url, every="day"))
    with pytest.raises(Refusal, match=mistake) as refusal:
        checked_site(path)
    assert "hunter2" not in str(refusal.value)


def test_a_service_checks_it_as_a_report():
    good, bad = url_mistakes_from_subprocess([report(MAIL), report(PICTURES_ONLY)])
    assert good is None
    assert "cannot carry a PDF" in bad


@pytest.mark.parametrize("targets", ["", target(url=PICTURES_ONLY)])
def test_a_reload_refuses_it_even_if_pushes_go_there(tmp_path, targets):
    path = tmp_path / "site.toml"
    path.write_text(HEADER + targets)
    watch = SiteWatch(path, tmp_path, url_mistakes)
    path.write_text(HEADER + targets + table("report", id="client", url=PICTURES_ONLY, every="day"))
    for _ in range(3):
        watch.poll()
    assert "cannot carry a PDF" in watch.current.error


@pytest.mark.parametrize(
    ("url", "recipient"), [(MAIL, "client@example.com"), ("ntfy://127.0.0.1/hunter2", "ntfy")]
)
def test_only_the_recipient_is_kept(url, recipient):
    assert recipient_of(report(url)) == recipient
