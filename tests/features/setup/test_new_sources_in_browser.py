"""An installer walks the site with a phone."""

from tests.support.browser import expect
from tests.support.phones import ServedSite, phone_browser
from tests.support.sites import device, tagged, token


def test_presses_appear_live_and_wait_for_whoever_is_typing(tmp_path):
    with phone_browser() as browser, ServedSite(tmp_path, browser, device(), tagged(name="Roof")) as served:
        served.do(lambda site: site.with_site_file())
        page = served.phone(None).open("/login?next=/setup").sign_in("Ada").page
        page.get_by_role("button", name="Show address").click()
        expect(page.get_by_label("Address for box")).to_contain_text(token("box"))

        def press(source):
            served.pass_time("1s")
            served.do(lambda site: site.event("input", source))

        rows = page.locator("#new-sources li")
        press("input:1")
        field = rows.get_by_label("Name of the place")
        field.fill("North")
        place = field.bounding_box()
        press("input:2")
        expect(page.get_by_role("button", name="Show what is new")).to_be_visible()
        expect(field).to_be_focused()
        assert field.bounding_box() == place

        field.blur()
        expect(rows).to_contain_text(["input:2", "input:1"])
        expect(rows.first.get_by_label("Or an existing checkpoint")).to_contain_text("Roof")
        rows.first.get_by_label("Name of the place").fill("South")
        rows.last.get_by_label("Name of the place").press("Enter")
        expect(page.locator(".done")).to_contain_text("North is now a checkpoint")
        expect(rows).to_contain_text(["input:2"])
        expect(field).to_have_value("South")
        assert page.url.endswith("/setup")
