"""What changes after its period's report has gone is in the next one, once."""

import io
import shutil
from unittest import mock

import pytest
from pypdf import PdfReader

from tests.support.mailbox import body_of, pdf_of, words_in
from tests.support.photos import grainy
from tests.support.sending_reports import BOX, POINT, at, off_until
from tests.support.sites import checkpoint, route, route_points, site, table, tagged
from watchclock_shared.features.alerts.messages import PushResult
from watchclock_shared.features.book.messages import ReleaseEntry, WithholdEntry, WriteEntry
from watchclock_shared.features.checkpoints.messages import AskLapses, ExcuseLapse
from watchclock_shared.features.phones.records import Scan, Who
from watchclock_shared.features.reasons.messages import (
    GiveLapseReason,
    GiveRoundReason,
    ReleaseReason,
    WithholdReason,
)
from watchclock_shared.features.rounds.messages import AskRounds, ExcuseRound, TakeBackRoundExcuse
from watchclock_shared.features.seals.messages import AskSeals
from watchclock_shared.features.sent_reports.messages import SendReportNow
from watchclock_shared.time.durations import HOUR
from watchclock_timer.restoring import mark_restored

HEADING = "Changed since it was reported"
NIGHT = route(name="Night", checkpoints=["roof"], duty="10:00-11:00", every="1h")


@pytest.fixture
def listing_pdf():
    """Typesetting takes a second, so this stand-in lists the period's entries, and those that changed."""

    def render(made, ask, changes):
        changed = [each.entry.text if each.entry else f"not {each.number}" for each in changes.entries]
        return f"{','.join(each.text for each in made.entries)}|{','.join(changed)}".encode()

    with mock.patch("watchclock_reports.client_pdf.render_pdf", render):
        yield


def write(it, text, **fields):
    it.ask(WriteEntry(id=text, key=text, text=text, author="Ann", role="guard", **fields))


def listed(mails):
    return [pdf_of(mail).decode() for mail in mails]


def test_each_goes_once_and_nothing_from_before_the_first_period(begin, report, mailbox, listing_pdf):
    it = begin(start="03-09T10:00")
    write(it, "before")
    off_until(it, "03-10T10:00", then="1m")
    it.current.site = site(BOX, POINT, report("day"))
    for text in ("prompt", "late", "never"):
        write(it.run("2s"), text)
    it.do(ReleaseEntry, 2)
    off_until(it, "03-11T09:00")
    write(it, "correction", corrects=2)
    it.do(WithholdEntry, 2)
    for number in (1, 2, 3, 5):
        it.do(ReleaseEntry, number)
    off_until(it, "03-12T09:00")
    off_until(it, "03-13T09:00")
    assert listed(mailbox.mails) == ["prompt|", "|correction,late", "|"]


def test_one_released_while_sending_fails_is_in_the_next(begin, report, mailbox, listing_pdf):
    it = begin(report("day"), start="03-10T10:00")
    write(it, "late")
    mailbox.refusing = True
    off_until(it, "03-11T09:00")
    it.do(ReleaseEntry, 1)
    mailbox.refusing = False
    it.run("3m")
    off_until(it, "03-12T09:00")
    assert listed(mailbox.mails) == ["|", "|late"]


def test_each_recipient_gets_it_once(begin, report, mailbox, listing_pdf):
    weekly = table("report", id="owner", url=mailbox.url(), every="week")
    it = begin(report("day"), weekly, start="03-14T10:00")
    write(it, "late")
    off_until(it, "03-15T09:00")
    it.do(ReleaseEntry, 1)
    off_until(it, "03-16T09:00")
    assert sorted(listed(mailbox.mails)) == ["late|", "|", "|late"]


def test_a_restore_repeats_none(begin, report, mailbox, listing_pdf):
    it = begin(report("day"), start="03-10T10:00")
    write(it, "prompt")
    write(it, "late")
    it.do(ReleaseEntry, 1)
    it.power_cut()
    backup = shutil.copy(it.folder / "ledger.db", it.folder / "backup")
    off_until(it, "03-11T09:00")
    it.power_cut()
    shutil.copy(backup, it.folder / "ledger.db")
    mark_restored(it.folder, it.time.now)
    off_until(it, "03-11T09:18", then="1m")
    it.do(ReleaseEntry, 2)
    off_until(it, "03-12T09:00")
    assert listed(mailbox.mails) == ["prompt|", "|late"]
    assert "A break in the record: A backup was restored" in body_of(mailbox.mails[1])


def test_an_entry_that_is_taken_back_after_it_went_is_said_to_be(begin, report, mailbox, listing_pdf):
    it = begin(report("day"), start="03-10T10:00")
    write(it, "prompt")
    it.do(ReleaseEntry, 1)
    off_until(it, "03-11T09:00")
    it.do(WithholdEntry, 1)
    off_until(it, "03-12T09:00")
    assert listed(mailbox.mails) == ["prompt|", "|not 1"]


@pytest.mark.parametrize(
    ("every", "first", "second"),
    [("day", "03-11T01:30", "03-12T01:30"), ("shift", "03-10T19:30", "03-11T07:30")],
)
def test_a_round_that_late_scans_prove_done_is_corrected_once(
    begin, report, mailbox, listing_pdf, every, first, second
):
    it = begin(report(every), tagged("roof", None), NIGHT, start="03-10T09:59")
    off_until(it.run("62m"), first)
    assert "Missed: Night, Tue 10 Mar 10:00" in body_of(mailbox.mails[0])
    sealed = it.ask(AskSeals()).items
    assert sealed[-1].fingerprint in body_of(mailbox.mails[0])

    off_until(scan_late(it, "roof", "03-10T10:05"), second)
    changed = body_of(mailbox.mails[1]).partition(HEADING)[2]
    assert (
        "Night, Tue 10 Mar 10:00: was “missed”, and is now “done”. A visit by Aisha arrived late." in changed
    )
    assert it.ask(AskSeals()).items[: len(sealed)] == sealed

    off_until(it, it.time.now + 24 * HOUR)
    assert [HEADING in body_of(mail) for mail in mailbox.mails[2:]] in ([False], [False, False])


def test_a_change_before_its_period_has_gone_is_no_change_to_the_client(begin, report, mailbox, listing_pdf):
    it = begin(report("week"), tagged("roof", None), NIGHT, start="03-14T09:59")
    off_until(it.run("62m"), "03-15T09:00")
    first, *_ = it.ask(AskRounds()).items
    it.do(ExcuseRound, first.id, "Flood")
    off_until(it, "03-16T09:00")
    it.do(ExcuseRound, it.ask(AskRounds()).items[1].id, "Power cut")
    off_until(it, "03-23T09:00")
    changed = body_of(mailbox.mails[1]).partition(HEADING)[2]
    assert "is now “excused”. Excused by a supervisor: “Power cut”." in changed
    assert "Flood" not in changed


def test_the_pdf_has_a_late_entry_with_its_photograph_and_late_reasons(begin, report, mailbox):
    night = route(name="Night", checkpoints=["north"], duty="10:00-11:00", every="1h")
    gate = checkpoint("gate", name="Gate", threshold="10m", duty="10:00-11:00")
    it = begin(report("day"), route_points("north"), night, gate, start="03-10T09:59")
    write(it, "Fence cut", photos=[grainy(1)])
    with mock.patch("watchclock_reports.client_pdf.render_pdf", return_value=b"%PDF"):
        off_until(it.run("12m"), "03-11T09:00")
    round = it.ask(AskRounds()).items[0]
    it.do(ReleaseEntry, 1)
    it.do(GiveRoundReason, round.id, "Kept back", role="guard")
    it.do(WithholdReason, 1)
    it.do(GiveRoundReason, round.id, "With the ambulance", role="guard")
    it.do(GiveLapseReason, it.ask(AskLapses()).items[0].id, "Lift stuck", role="guard")
    it.do(GiveRoundReason, round.id, "Not yet read", role="guard")
    for number in (2, 3):
        it.do(ReleaseReason, number)
    off_until(it, "03-12T09:00")

    mail = mailbox.mails[1]
    words = words_in(pdf_of(mail))
    expected = [HEADING, "Fence cut", "With the ambulance", "Lift stuck"]
    assert sorted(expected, key=words.index) == expected
    assert "Kept back" not in words
    assert "Not yet read" not in words
    assert sum(len(page.images) for page in PdfReader(io.BytesIO(pdf_of(mail))).pages) == 1
    assert "“Fence cut”. Released by a supervisor." in body_of(mail)

    with mock.patch("watchclock_reports.client_pdf.render_pdf", return_value=b"%PDF"):
        off_until(it, "03-13T09:00")
    assert HEADING not in body_of(mailbox.mails[2])


def scan_late(it, checkpoint, made_at):
    age = it.time.now - at(made_at)
    it["web"].outbox.store(Scan(id=made_at, by=Who("Aisha", "person:aisha"), checkpoint=checkpoint, age=age))
    return it.run("20s")


def changed(mail):
    return [line for line in body_of(mail).partition(HEADING)[2].splitlines() if line.startswith("- ")]


def test_a_lapse_that_is_split_or_excused_is_told_of_truly(begin, report, mailbox, listing_pdf):
    it = begin(report("day"), tagged("roof", "10m", duty="10:00-11:00"), start="03-10T09:59")
    off_until(it.run("62m"), "03-11T01:30")
    off_until(scan_late(it, "roof", "03-10T10:30"), "03-12T01:30")
    assert changed(mailbox.mails[1]) == ["- Earlier periods: 1 visit arrived late."]

    it.do(ExcuseLapse, it.ask(AskLapses()).items[0].id, "Flood")
    off_until(scan_late(it.run("20s"), "roof", "03-10T10:25"), "03-13T01:30")
    assert changed(mailbox.mails[2])[0].endswith("is now “excused”. Excused by a supervisor: “Flood”.")


def test_an_excuse_that_takes_the_place_of_another_is_told_of(begin, report, mailbox, listing_pdf):
    it = begin(report("day"), tagged("roof", None), NIGHT, start="03-10T09:59").run("62m")
    round = it.ask(AskRounds()).items[0].id
    it.do(ExcuseRound, round, "Fire drill")
    off_until(it, "03-11T01:30")
    it.do(TakeBackRoundExcuse, round)
    it.do(ExcuseRound, round, "Flood")
    off_until(it, "03-12T01:30")
    assert changed(mailbox.mails[1]) == [
        "- Night, Tue 10 Mar 10:00: has another excuse. Excused by a supervisor: “Flood”."
    ]


def test_a_period_that_was_sent_out_of_turn_is_corrected_too(begin, report, mailbox, listing_pdf):
    it = begin(report("week"), tagged("roof", None), NIGHT, start="03-14T09:59")
    off_until(it.run("62m"), "03-15T01:30")
    it.ask(SendReportNow("client", "Sam", (at("03-14T00:00"), at("03-15T00:00"))), "notifier")
    off_until(scan_late(it, "roof", "03-14T10:05"), "03-16T01:30")
    assert "was “missed”, and is now “done”" in changed(mailbox.mails[1])[0]


def test_what_a_refused_report_would_have_told_is_in_the_next(begin, report, mailbox, listing_pdf):
    it = begin(report("day"), start="03-10T10:00")
    write(it, "late")
    off_until(it, "03-11T09:00")
    it.do(ReleaseEntry, 1)
    with mock.patch(
        "watchclock_notifier.sender.send_with_file", return_value=PushResult("too large", for_good=True)
    ):
        off_until(it, "03-12T09:00")
    off_until(it, "03-13T09:00")
    assert listed(mailbox.mails) == ["|", "|late"]
