"""The client's report has the released entries with their photographs, and nothing that is internal."""

import io
from base64 import b64decode, b64encode

import pytest
import zxingcpp
from PIL import Image, ImageOps
from pypdf import PdfReader

from tests.support.actions import post
from tests.support.history_page import by
from tests.support.photos import grainy, jpeg, photograph
from tests.support.report_formats import page, pdf, report, rows
from tests.support.sites import START, job, route, tag, tagged, watcher
from watchclock_reports.client_pdf import client_pdf
from watchclock_reports.pdf import photographs
from watchclock_shared.features.book.messages import AskEntryPhoto, WriteEntry
from watchclock_shared.features.handover.messages import AskHandover, summarise
from watchclock_shared.features.reports.messages import AskReport
from watchclock_shared.features.sent_reports.messages import Changes
from watchclock_shared.features.shifts.messages import AcceptedHandover, SignOff, SignOn
from watchclock_shared.time.durations import DAY

TODAY = {"from": "2026-03-09", "to": "2026-03-10"}
CSV_FORMATS = ["csv", "lapses-csv", "rounds-csv", "guards-csv", "actions-csv", "entries-csv"]


@pytest.fixture
def morning(website):
    """Aisha signs on, walks the round of 10:00, and skips that of 11:00."""
    it = website(tagged("roof", None), route(name="Night", checkpoints=["roof"], every="1h", within="30m"))
    return by(it, "Aisha", "person:aisha", SignOn).until("5m").scan().until("100m")


def write(it, text, release=True, **fields):
    key = it.rpc.new_id()
    author = {"author": "Aisha", "author_id": "person:aisha", "role": "guard"}
    it.ask(WriteEntry(id=key, key=key, text=text, **author, **fields))
    number = it.items("entries")[-1]["number"]
    if release:
        post(it, f"entries/{number}/release", role="supervisor")
    return number


def test_nothing_internal_is_in_any_format(morning):
    hidden = write(morning, "Secret original", release=False, category="incident")
    write(morning, "The gate is broken", corrects=hidden)
    shown = write(morning, "A lamp is out", category="incident")
    write(morning, "Secret correction", release=False, corrects=shown)
    post(morning, f"entries/{shown}/close", note="Secret closing note")
    taken_back = write(morning, "Secret, on second thoughts")
    morning.api(f"entries/{taken_back}/release", "DELETE")
    by(morning, "Aisha", "person:aisha", SignOff, "Secret handover")

    made = report(morning, **TODAY)
    texts = [made.text, page(morning, **TODAY), pdf(morning, **TODAY), page(morning, guard="Aisha")]
    texts += [report(morning, format=shape, **TODAY).text for shape in CSV_FORMATS]
    assert [text for text in texts if "Secret" in text] == []
    gate, lamp = made.json["entries"]
    assert gate["corrects"] is None
    assert lamp["corrected_by"] == []
    assert lamp["is_corrected"]
    assert made.json["actions"] == []
    assert [guard["actions"] for guard in made.json["guards"]] == [0]


def test_only_a_supervisor_sees_how_many_await_release(morning):
    write(morning, "Draft", release=False)
    assert "1 entry or reason awaits release" in page(morning)
    assert "awaits release" not in morning.api("/report", role="viewer").text


def test_a_correction_that_is_released_alone_keeps_its_incidents_photograph_and_state(morning):
    original = write(morning, "Gate 3 is broken", release=False, category="incident", photos=[grainy(1)])
    correction = write(morning, "Gate 2 is broken", corrects=original)
    (entry,) = report(morning).json["entries"]
    assert (entry["open"], entry["photos"]) == (True, 1)
    photo = f"entries/{correction}/photos/1"
    assert morning.api(photo, role="client").data == morning.api(f"entries/{original}/photos/1").data
    pages = PdfReader(io.BytesIO(report(morning, format="pdf").data)).pages
    assert sum(len(each.images) for each in pages) == 1

    morning.api(f"entries/{original}/release", "DELETE")
    assert report(morning).json["entries"][0]["photos"] == 0
    assert morning.api(photo, role="client").status_code == 404


def test_an_entry_on_an_alert_that_was_withdrawn_is_headed_by_its_place(morning):
    write(morning, "I was there", alert=morning.items("alerts")[0]["id"])
    assert report(morning).json["entries"][0]["about"] == "Round not done: Night"
    morning.scan(age="35m").until("101m")
    assert report(morning).json["entries"][0]["about"] == morning.items("entries")[0]["about"] == "Night"


def test_accepting_a_handover_is_not_printed_as_an_acknowledgement(morning):
    morning.scan().until("105m")
    handover = morning.ask(AskHandover())
    accepted = AcceptedHandover(summarise(handover), [alert.id for alert in handover.cleared.shown])
    by(morning, "Raj", "person:raj", SignOn, accepted)
    log = pdf(morning, **TODAY)
    assert "Nobody answered it. Raj read of it on signing on, 11:45." in log
    assert "Acknowledged" not in log


def test_text_stays_text(morning):
    text = '=1+1 #panic("x") <b>$y$</b>\n' + "w" * 500 + "\nline" * 300 + "\nThe end"
    write(morning, text)
    assert rows(morning, "entries-csv")[0]["text"] == f"'{text}"
    assert "<b>$y$" not in morning.api("/report", query_string=TODAY).text
    printed = pdf(morning)
    assert '=1+1 #panic("x") <b>$y$</b>' in printed
    assert "The end" in printed


def test_photographs_are_shrunk_to_fit_and_a_sent_pdf_is_the_one_that_the_page_gives(morning, monkeypatch):
    monkeypatch.setattr(photographs, "BYTES_FOR_ALL", 100_000)
    write(morning, "Broken gate", photos=[grainy(seed) for seed in range(3)])
    write(morning, "Not for the client", release=False, photos=[grainy(3)])
    downloaded = report(morning, format="pdf", **TODAY).data
    images = [image for each in PdfReader(io.BytesIO(downloaded)).pages for image in each.images]
    assert len(images) == 3
    assert len(downloaded) < 200_000
    midnight = START - DAY * 10 // 24
    made = morning.ask(AskReport(midnight, midnight + DAY, is_clients_copy=True))
    assert client_pdf(morning.ask, morning.current.site.id, made, Changes()).content == downloaded


def test_a_day_has_a_log_in_order_and_a_month_has_none(morning):
    write(morning, "Broken gate")
    by(morning.until("110m"), "Aisha", "person:aisha", SignOff)
    log = pdf(morning, **TODAY).partition("What happened")[2]
    expected = ["signed on", "Night: done", "Night: missed", "Alert", "Broken gate", "signed off"]
    assert sorted(expected, key=log.index) == expected
    assert report(morning).json["daily"] is None


def test_the_log_leaves_out_alerts_that_are_not_about_guarding(website):
    it = website(tagged(), job(threshold="10m"), watcher(silent_after="10m"))
    by(it, "Aisha", "person:aisha", SignOn).until("100m")
    assert {alert["rule"] for alert in it.items("alerts")} == {"patrol", "job", "watcher_silent"}
    assert [alert["rule"] for alert in report(it, **TODAY).json["daily"]["alerts"]] == ["patrol"]


def test_a_route_or_a_guard_has_only_its_own_entries(morning):
    write(morning, "On the roof", checkpoint="roof")
    write(morning.scan(by="Raj"), "In the lobby")
    assert [each["text"] for each in report(morning, route="night").json["entries"]] == ["On the roof"]
    assert len(report(morning, guard="Aisha").json["entries"]) == 2
    assert report(morning, guard="Raj").json["entries"] == []


def test_a_site_that_uses_none_of_this_sees_none_of_it(website):
    it = website(tagged(), route(checkpoints=["roof"], every="1h", within="30m")).until("100m")
    for text in (page(it, **TODAY), pdf(it, **TODAY)):
        for heading in ("Occurrence book", "Signed on", "On duty:", "daily activity", "CSV: Entries"):
            assert heading not in text
    assert "on_duty" not in rows(it, "lapses-csv")[0] | rows(it, "rounds-csv")[0]


def codes_in(content):
    """As someone who tries hard would read them."""
    picture = ImageOps.autocontrast(Image.open(io.BytesIO(content)).convert("L"))
    return [code.text for scale in (1, 2) for code in zxingcpp.read_barcodes(ImageOps.scale(picture, scale))]


def small_in_a_corner(label):
    scene = Image.new("RGB", (1600, 1200), "grey")
    scene.paste(Image.open(io.BytesIO(photograph(label))).reduce(4), (20, 20))
    return jpeg(scene, quality=95)


@pytest.mark.parametrize("taken", [photograph, small_in_a_corner, lambda label: photograph(label, label)])
@pytest.mark.parametrize("stored_by", ["this release", "an earlier one"])
def test_a_label_in_a_photograph_cannot_be_scanned_from_a_page_or_the_pdf(morning, taken, stored_by):
    photo = taken(f"http://guard-room:8080/t/{tag('roof')}")
    assert codes_in(photo)
    if stored_by == "an earlier one":
        write(morning, "Broken gate", photos=[b64encode(photo).decode()])
    else:
        morning.api(
            "entries", "POST", "guard", data={"text": "Broken", "photo": (io.BytesIO(photo), "a.jpg")}
        )
        post(morning, "entries/1/release", role="supervisor")
        assert codes_in(b64decode(morning.ask(AskEntryPhoto(1, 1)))) == []
    assert codes_in(morning.api("entries/1/photos/1", role="viewer").data) == []
    pages = PdfReader(io.BytesIO(report(morning, format="pdf", **TODAY).data)).pages
    assert [codes_in(image.data) for each in pages for image in each.images] == [[]]
