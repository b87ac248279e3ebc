"""A lone guard at the wall."""

from tests.support.browser import NOTE_SOFT_TONES, chromium, expect, signed_in
from tests.support.sites import welfare


def test_the_wall_takes_his_answer_and_chimes_softly_before_the_next(install):
    site = install(welfare(threshold="1h")).add_people("guard").start()
    with chromium() as browser:
        page = signed_in(browser, site, "guard")
        page.evaluate(f"() => {{ {NOTE_SOFT_TONES} }}")
        page.get_by_role("button", name="I'm OK").click()
        expect(page.locator(".point")).to_contain_text("from guard")
        site.write(welfare(threshold="40s"))  # so that it is due soon for longer than a busy wall rests
        page.wait_for_selector(".prompt", timeout=60_000)
        page.wait_for_timeout(100)
        assert page.evaluate("() => soft.length") == 3
