"""What is released or explained after its period's report has gone is in the next one, once."""

import io
import shutil
from unittest import mock

import pytest
from pypdf import PdfReader

from tests.support.mailbox import body_of, pdf_of, words_in
from tests.support.photos import grainy
from tests.support.sending_reports import BOX, POINT, off_until
from tests.support.sites import checkpoint, route, route_points, site, table
from watchclock_shared.features.book.messages import ReleaseEntry, WithholdEntry, WriteEntry
from watchclock_shared.features.checkpoints.messages import AskLapses
from watchclock_shared.features.reasons.messages import GiveLapseReason, GiveRoundReason, WithholdReason
from watchclock_shared.features.rounds.messages import AskRounds
from watchclock_timer.restoring import mark_restored


@pytest.fixture
def listing_pdf():
    """Typesetting takes a second, so this stand-in just lists the period's entries and the latecomers."""

    def render(made, ask, late):
        latecomers = [each.text for each in late.entries] + [each.reason.reason for each in late.reasons]
        return f"{','.join(each.text for each in made.entries)}|{','.join(latecomers)}".encode()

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
    it.do(WithholdReason, 1, True)
    it.do(GiveRoundReason, round.id, "With the ambulance", role="guard")
    it.do(GiveLapseReason, it.ask(AskLapses()).items[0].id, "Lift stuck", role="guard")
    off_until(it, "03-12T09:00")

    mail = mailbox.mails[1]
    words = words_in(pdf_of(mail))
    expected = [
        "Released since the last",
        "Fence cut",
        "Reasons given since",
        "With the ambulance",
        "Lift stuck",
    ]
    assert sorted(expected, key=words.index) == expected
    assert "Kept back" not in words
    assert sum(len(page.images) for page in PdfReader(io.BytesIO(pdf_of(mail))).pages) == 1
    assert "released since the last report: 1." in body_of(mail)

    with mock.patch("watchclock_reports.client_pdf.render_pdf", return_value=b"%PDF"):
        off_until(it, "03-13T09:00")
    assert "since the last report" not in body_of(mailbox.mails[2])
