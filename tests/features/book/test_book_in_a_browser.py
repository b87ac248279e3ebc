"""Writing an entry in the dialog."""

from PIL import Image

from tests.support.browser import expect
from tests.support.phones import ServedSite, phone_browser
from tests.support.photos import jpeg
from tests.support.sites import tagged

POINTS = [tagged(name="Roof door"), tagged("pump", name="Pump room")]
PHOTO = {"name": "gate.jpg", "mimeType": "image/jpeg", "buffer": jpeg(Image.new("RGB", (40, 30)))}


def test_what_is_typed_outlasts_every_upset_and_makes_one_entry(tmp_path):
    with phone_browser() as browser, ServedSite(tmp_path, browser, *POINTS) as site:
        phone = site.phone().open("/history")
        page = phone.page
        text = page.get_by_label("What happened")
        send = page.get_by_role("button", name="Put it in the book")
        problem = page.locator("dialog .problem")
        page.get_by_role("button", name="Write an entry").click()
        text.fill("Lock forced")
        page.get_by_label("Where").select_option(label="Roof door")

        site.meddle = lambda method, *_: (503, [], b'{"error": "No timer"}') if method == "POST" else None
        send.click()
        expect(problem).to_have_text("Failed. No timer. What you typed is kept.")

        site.meddle = lambda *_: None
        page.context.clear_cookies()
        page.reload()
        phone.sign_in("Aisha")
        expect(text).to_have_value("Lock forced")

        site.meddle = lambda method, *_: "lose the reply" if method == "POST" else None
        page.locator("dialog [type=file]").set_input_files(PHOTO)
        send.click()
        expect(problem).to_contain_text("could not be reached")
        site.meddle = lambda *_: None
        send.press("Enter")
        phone.says("Entry 1 by Aisha, about Roof door")
        expect(text).to_have_count(0)
        assert [entry["photos"] for entry in site.items("entries")] == [1]

        phone.open("/entries/1")
        page.get_by_role("button", name="Correct it").click()
        text.fill("It was the other door")
        page.get_by_label("Where").select_option(label="Pump room")
        send.press("Enter")
        expect(page.locator("h1")).to_contain_text("Entry 2")
        assert [entry["checkpoint"] for entry in site.items("entries")] == ["roof", "pump"]
