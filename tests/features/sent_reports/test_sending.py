"""Reports that send themselves, with all four services on a virtual clock and a real mail server."""

import itertools
import shutil
from base64 import b64decode
from unittest import mock

import pytest

from tests.support.mailbox import body_of, pdf_of, words_in
from tests.support.sending_reports import BOX, POINT, at, off_until
from tests.support.sites import HEADER, route, route_points, site, table, target
from watchclock_notifier.features.sent_reports import mailer
from watchclock_shared.features.alerts.messages import PushResult
from watchclock_shared.features.book.messages import ReleaseEntry, WithholdEntry, WriteEntry
from watchclock_shared.features.sent_reports.messages import (
    AskNextReports,
    AskSentPdf,
    AskSentReports,
    SendReportNow,
)
from watchclock_shared.time.durations import DAY, HOUR, MINUTE, parse_duration
from watchclock_timer.restoring import mark_restored
from watchclock_web.core.live.banners import banners


@pytest.fixture
def quick_pdf():
    """Typesetting takes a second. Each stand-in differs, so that a test can tell whether one was remade."""
    numbers = itertools.count()
    with mock.patch("watchclock_reports.client_pdf.render_pdf", lambda *_: b"%%PDF %d" % next(numbers)):
        yield


def sent(it):
    return it.ask(AskSentReports()).items


def test_a_month_goes_once_with_its_pdf_an_hour_after_its_end(begin, report, mailbox):
    it = begin(report("Month"))
    off_until(it, "04-01T00:40", then="19m")
    assert mailbox.mails == []
    it.run("2m")
    (mail,) = mailbox.mails
    assert mailbox.periods == ["March 2026"]
    assert "March 2026" in words_in(pdf_of(mail))
    (kept,) = sent(it)
    assert kept.to == "client@example.com"
    assert b64decode(it.ask(AskSentPdf(kept.id)).pdf_base64) == pdf_of(mail)

    it.power_cut()
    for file in [*it.folder.glob("deliveries.db*"), it.folder / "reports-sent.json"]:
        file.unlink()
    off_until(it, "04-01T01:02", then="3m")
    assert len(mailbox.mails) == 1


def test_only_entries_that_are_released_when_it_goes_are_in_it(begin, report, mailbox):
    it = begin(report(), start="03-31T10:00")
    for text in ("Gate broken", "Tenant quarrel", "Guard unwell"):
        it.ask(WriteEntry(id=text, key=text, text=text, author="Ann", role="guard"))
    it.do(ReleaseEntry, 1)
    it.do(ReleaseEntry, 2)
    mailbox.refusing = True
    off_until(it, "04-01T09:00")
    assert "Tenant quarrel" in words_in(pdf_of(mailbox.refused[-1]))
    it.do(WithholdEntry, 2)
    mailbox.refusing = False
    it.run("3m")
    (mail,) = mailbox.mails
    words = words_in(pdf_of(mail)) + body_of(mail)
    assert "Gate broken" in words
    assert "Tenant quarrel" not in words
    assert "Guard unwell" not in words


@pytest.mark.usefixtures("quick_pdf")
class TestWithStandInPdfs:
    def test_it_waits_for_a_round_that_closes_in_the_next_period(self, begin, report):
        it = begin(
            report(),
            route_points("north"),
            route(checkpoints=["north"], duty="23:00-03:00", every="4h"),
            start="03-31T22:00",
        )
        (upcoming,) = it.ask(AskNextReports())
        assert upcoming.due_at == at("04-01T04:00")

    def test_a_month_in_which_the_clocks_change(self, begin, report, mailbox):
        london = HEADER.replace("Asia/Singapore", "Europe/London")
        it = begin(report(), header=london, start=at("03-28T12:00", "Z"))
        off_until(it, at("04-01T00:40", "+01:00"), then="19m")
        assert mailbox.mails == []
        it.run("2m")
        assert mailbox.periods == ["March 2026"]

    def test_a_server_that_refuses_for_an_hour_is_sent_the_same_pdf(self, begin, report, mailbox):
        it = begin(report(name="Acme"))
        mailbox.refusing = True
        off_until(it, "04-01T00:40", then="80m")
        assert [each.title for each in banners(it["web"], [], [])] == ["Reports to Acme are failing"]
        assert sent(it) == []
        mailbox.refusing = False
        off_until(it, "04-01T02:01", then="3m")
        assert mailbox.periods == ["March 2026"]
        assert len({pdf_of(mail) for mail in mailbox.mails + mailbox.refused}) == 1
        assert banners(it["web"], [], []) == []

    def test_one_that_went_while_the_timer_was_down_does_not_go_again(self, begin, report, mailbox):
        it = begin(report())
        send_mail = mailer.send_mail

        def send_as_the_timer_dies(*arguments):
            it.crash("timer")
            return send_mail(*arguments)

        with mock.patch.object(mailer, "send_mail", send_as_the_timer_dies):
            off_until(it, "04-02T09:00")
        it.power_cut()
        for file in it.folder.glob("deliveries.db*"):
            file.unlink()
        off_until(it, "04-02T09:18", then="3m")
        assert mailbox.periods == ["March 2026"]
        assert [each.has_pdf for each in sent(it)] == [True]

    def test_a_restore_does_not_send_again_what_went_after_the_backup(self, begin, report, mailbox):
        it = begin(report())
        it.power_cut()
        backup = shutil.copy(it.folder / "ledger.db", it.folder / "backup")
        off_until(it, "04-02T09:00")
        it.power_cut()
        shutil.copy(backup, it.folder / "ledger.db")
        mark_restored(it.folder, it.time.now)
        off_until(it, "04-02T09:18")
        assert mailbox.periods == ["March 2026"]
        assert [each.has_pdf for each in sent(it)] == [False]

    def test_the_shifts_of_a_long_switch_off_share_one_report(self, begin, report, mailbox):
        it = begin(report("shift"), start="03-09T10:00")
        off_until(it, "04-08T10:00", then="19m")
        assert mailbox.periods == [
            "Mon 9 Mar 2026 06:00 to 18:00",
            "Mon 9 Mar 2026 18:00 to Wed 8 Apr 2026 06:00",
        ]
        assert "This one report covers 59 shifts" in body_of(mailbox.mails[1])

    def test_an_edit_neither_repeats_nor_skips(self, begin, report, mailbox):
        it = begin(report("day"), start="03-30T10:00")
        it.current.site = site(BOX, POINT)
        it.run("1m")
        off_until(it, "03-31T10:00", then="1m")
        it.current.site = site(BOX, POINT, report("day"))
        it.run("16m")
        it.current.site = site(BOX, POINT, report("week"), header=HEADER.replace("Singapore", "Tokyo"))
        off_until(it, "04-06T10:00")
        assert [(each.start, each.end) for each in sent(it)] == [
            (at("03-31T00:00"), at("04-06T00:00", "+09:00")),
            (at("03-30T00:00"), at("03-31T00:00")),
        ]

    def test_a_new_one_does_not_mail_the_past(self, begin, report):
        it = begin(start="01-09T10:00")
        off_until(it, "04-01T00:30", then="1m")
        it.current.site = site(BOX, POINT, report())
        it.run("1m")
        (upcoming,) = it.ask(AskNextReports())
        assert upcoming.start == at("04-01T00:00")

    def test_a_boot_a_year_ahead_mails_nothing_and_skips_nothing(self, begin, report, mailbox):
        it = begin(report(), start="03-31T10:00")
        off_until(it, it.time.now + 365 * DAY, then="30m")
        it.time.now -= 365 * DAY - MINUTE
        it.run("17m")
        assert mailbox.mails == []
        off_until(it, "04-01T09:00")
        assert mailbox.periods == ["March 2026"]

    def test_one_sent_under_a_clock_that_was_corrected_late_is_replaced(self, begin, report, mailbox):
        it = begin(report(), start="03-31T20:00")
        off_until(it, it.time.now + 8 * HOUR)
        it.time.now -= 8 * HOUR - MINUTE
        it.run("1m")
        off_until(it, "04-01T09:00")
        assert [each.misdated for each in sent(it)] == [False, True]
        assert "It replaces one for these dates" in body_of(mailbox.mails[1])

    def test_nothing_goes_while_a_step_of_the_clock_is_in_question(self, begin, report, mailbox):
        it = begin(report(), start="03-31T20:00").run("16m")
        it.time.now += 8 * HOUR
        it.run("17m")
        (upcoming,) = it.ask(AskNextReports())
        assert upcoming.hold == "clock"
        it.time.now -= 8 * HOUR
        it.run("2m")
        assert mailbox.mails == []
        off_until(it, "04-02T09:00")
        assert mailbox.periods == ["March 2026"]

    def test_a_step_back_after_sending_repeats_nothing(self, begin, report, mailbox):
        it = begin(report())
        off_until(it, "04-01T00:40", then="22m")
        it.time.now -= parse_duration("4m")
        it.run("6m")
        assert mailbox.periods == ["March 2026"]

    def test_one_that_is_never_answered_is_given_up_and_marked(self, begin, report):
        it = begin(report())
        with mock.patch.object(mailer, "send_mail", return_value=PushResult("no answer", True)) as send:
            off_until(it, "04-01T09:00", then="60m")
        assert send.call_count == 3
        assert [each.unconfirmed for each in sent(it)] == [True]

    def test_a_server_that_takes_it_and_drops_the_line_gets_few_copies(self, begin, report, mailbox):
        it = begin(report())
        mailbox.answers["END"] = "drop"
        off_until(it, "04-01T09:00", then="24m")
        assert len(mailbox.mails) == 1
        it.run("40m")
        assert len(mailbox.mails) == 3
        assert [each.unconfirmed for each in sent(it)] == [True]

    def test_one_that_is_refused_for_good_holds_back_no_later_one(self, begin, report, mailbox):
        it = begin(report("day"))
        too_large = "552 5.3.4 The message is too large"
        mailbox.answers["END"] = lambda mail: too_large if "31 Mar" in mail["Subject"] else "250 OK"
        off_until(it, "04-01T09:00", then="25m")
        assert len(mailbox.refused) == 1
        assert too_large in it["web"].notifier.reports[0].error
        off_until(it, "04-02T09:00")
        assert [each.refused for each in sent(it)] == [None, f"the mail server answered {too_large}"]
        (mail,) = mailbox.mails
        assert "The report before this one was refused by a mail server" in body_of(mail)

    def test_a_refused_login_gives_up_no_report(self, begin, report, mailbox):
        it = begin(table("report", id="client", url=mailbox.url(login="pc:secret@"), every="month"))
        mailbox.answers["AUTH"] = "535 Wrong password"
        off_until(it, "04-01T09:00")
        del mailbox.answers["AUTH"]
        it.run("2m")
        assert mailbox.periods == ["March 2026"]

    def test_a_test_tells_of_a_hung_server_before_the_page_stops_waiting(self, begin, report):
        with mock.patch("watchclock_notifier.sender.send_with_file", return_value=PushResult()) as send:
            begin(report()).ask(SendReportNow("client", "someone"), "notifier")
        assert send.call_args.args[-1] <= 30

    def test_an_alert_is_pushed_while_a_report_is_being_made(self, begin, report, mailbox):
        it = begin(report(), target())
        pushed_meanwhile = []

        def slow_render(*_):
            before = len(it.delivered)
            it.event("fall")
            it.run("3s")
            pushed_meanwhile.extend(it.delivered[before:])
            return b"%PDF"

        with mock.patch("watchclock_reports.client_pdf.render_pdf", slow_render):
            off_until(it, "04-01T09:00")
        assert [each.push.priority for each in pushed_meanwhile] == ["critical"]
        assert len(mailbox.mails) == 1

    def test_a_test_is_listed_with_its_pdf_and_names_stay_text(self, begin, report, mailbox):
        name = r"<b>Maple</b>\r\nBcc: other@example.com"
        it = begin(report(), header=HEADER.replace("Maple Court", name))
        answer = it.processes["web"].host.rpc.ask("notifier", SendReportNow("client", "<i>Ann</i>"))
        it.run("1s")
        assert answer.result(0) == PushResult()
        (mail,) = mailbox.mails
        assert mail["Subject"].startswith("Test: Patrol report: <b>Maple</b> Bcc: other@example.com, ")
        assert mail["Bcc"] is None
        assert mail.get_body(["html"]) is None
        assert body_of(mail).startswith("<i>Ann</i> sent this")
        (kept,) = sent(it)
        assert (kept.is_test, kept.asked_by, kept.to) == (True, "<i>Ann</i>", "client@example.com")
        assert b64decode(it.ask(AskSentPdf(kept.id)).pdf_base64) == pdf_of(mail)

    def test_a_period_that_is_sent_now_moves_no_schedule(self, begin, report, mailbox):
        it = begin(report())
        order = SendReportNow("client", "Sam", (at("03-01T00:00"), at("04-01T00:00")))
        assert it.ask(order, "notifier") == PushResult()
        off_until(it, "04-01T09:00")
        assert mailbox.periods == ["March 2026", "March 2026"]
        assert [(each.asked_by, each.misdated, each.has_pdf) for each in sent(it)] == [
            (None, False, True),
            ("Sam", False, True),
        ]

    def test_one_that_is_sent_now_and_fails_is_not_listed(self, begin, report, mailbox):
        mailbox.refusing = True
        it = begin(report())
        assert it.ask(
            SendReportNow("client", "Sam", (at("03-01T00:00"), at("04-01T00:00"))), "notifier"
        ).error
        assert sent(it) == []
