"""A report that sends itself, through a real process and its threads."""

from tests.support.mailbox import Mailbox, pdf_of, words_in
from tests.support.sites import checkpoint, device, table
from tests.support.waiting import eventually
from watchclock_shared.features.sent_reports.messages import ReportReceipt
from watchclock_shared.messages.wire import encode
from watchclock_shared.time.clock import wall_time
from watchclock_shared.time.durations import DAY


def test_a_report_that_is_owed_fails_visibly_and_then_goes(install, held):
    mailbox = held.enter_context(Mailbox())
    mailbox.refusing = True
    report = table("report", id="client", url=mailbox.url(), every="day")
    site = install(device(), checkpoint(), report)
    # The clock is real here, so word of an old report is what makes the days since then due.
    now = wall_time()
    old = ReportReceipt(
        id="old",
        report="client",
        name="client",
        start=now - 11 * DAY,
        end=now - 10 * DAY,
        sent_at=now,
        to="x",
    )
    site.data.mkdir()
    (site.data / "reports-sent.json").write_bytes(encode([old], list[ReportReceipt]))
    site.start()

    eventually(lambda: site.items("scheduled-reports")[0]["error"])
    assert 'The report "client" fails' in site.cli("doctor").stdout
    mailbox.refusing = False
    assert site.api("scheduled-reports/client/test", "POST").status_code == 200
    eventually(lambda: len(site.items("sent-reports")) == 3)
    (mail,) = [mail for mail in mailbox.mails if not mail["Subject"].startswith("Test")]
    assert "Maple Court" in words_in(pdf_of(mail))
    in_turn = next(each for each in site.items("sent-reports") if not each["is_test"])
    assert site.api(f"sent-reports/{in_turn['id']}/pdf").content == pdf_of(mail)

    period = {"from": "2026-01-01", "to": "2026-02-01"}
    assert site.api("scheduled-reports/client/send", "POST", json=period).status_code == 200
    assert mailbox.periods[-1] == "January 2026"
    assert site.items("sent-reports")[0]["asked_by"] == "admin"
