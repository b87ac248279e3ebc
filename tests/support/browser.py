import shutil
from contextlib import contextmanager

from playwright.sync_api import expect, sync_playwright

from .accounts import PASSWORD

__all__ = ["chromium", "expect", "signed_in"]
expect.set_options(timeout=25_000)

# Chromium heeds only the last list of features to turn off, so ours must repeat Playwright's own.
_OFF_IN_PLAYWRIGHT = (
    "AimEnabled,AvoidCorsURLLoaderRestartOnRedirect,AvoidUnnecessaryBeforeUnloadCheckSync,"
    "DestroyProfileOnBrowserClose,HttpsFirstBalancedModeAutoEnable,HttpsUpgrades,LensOverlay,MediaRouter,"
    "NetworkTimeServiceQuerying,OptimizationHints,PaintHolding,PreconnectToSearch,"
    "SuppressFullscreenFromUnfocusedView,ThirdPartyStoragePartitioning"
)
# Each window would load two hidden pages for its address bar, which take longer than most of ours.
_ADDRESS_BAR = "WebUIOmniboxPopup,WebUIOmniboxAimPopup"
_ARGUMENTS = ["--disable-background-networking", f"--disable-features={_OFF_IN_PLAYWRIGHT},{_ADDRESS_BAR}"]


@contextmanager
def chromium(*arguments):
    """Its headless shell has the same engine as the whole browser, and opens a window with far less work."""
    path = shutil.which("chromium-headless-shell")
    assert path, "These tests need Chromium on the PATH (apt-get install chromium-headless-shell)"
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path, args=[*_ARGUMENTS, *arguments])
        yield browser
        browser.close()


def signed_in(browser, site, name, width=1920, height=1080, **options):
    page = browser.new_context(viewport={"width": width, "height": height}, **options).new_page()
    page.goto(site.web)
    page.get_by_label("Name").fill(name)
    page.get_by_label("Password").fill(PASSWORD)
    page.get_by_role("button", name="Sign in").click()
    expect(page.locator("header")).to_be_visible()
    return page


NOTE_SOFT_TONES = """window.soft = []; const start = OscillatorNode.prototype.start;
  window.opened = () => Number(document.querySelector("[data-round-opened]")?.dataset.roundOpened ?? 0);
  addEventListener("DOMContentLoaded", () => (window.openedAtLoad = opened()));
  OscillatorNode.prototype.start = function (at) {
    if (this.type === "sine") soft.push(opened());
    start.call(this, at) }"""
