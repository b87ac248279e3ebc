"""A `Website` behind a real port, and Chromium as a guard's phone on the Wi-Fi in between.

The site keeps its virtual clock, so a test passes minutes without waiting for them.
"""

import re
import socket
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count

from playwright.sync_api import Error as PlaywrightError
from werkzeug.test import Client

from watchclock_shared.time.durations import parse_duration

from . import sites
from .accounts import PASSWORD, add_person
from .browser import chromium, expect
from .photos import photograph
from .story import offset
from .waiting import eventually
from .website import Website

HOST = "guard-pc.test"  # unlike localhost, it is not a secure context
PHONE = {"viewport": {"width": 390, "height": 844}, "is_mobile": True, "has_touch": True}
# The page's timer and calendar can each be moved, and stay moved after a reload.
# Its intervals, and the hold of the panic button, run ten times as fast.
CLOCKS = """{
  const [timer, calendar] = [performance.now.bind(performance), Date.now];
  const [timeout, interval] = [setTimeout, setInterval];
  let ahead = 0;
  performance.now = () => timer() + ahead;
  Date.now = () => calendar() + Number(localStorage.calendarAhead ?? 0);
  window.moveClocks = (timerBy, calendarBy) => {
    ahead += timerBy;
    localStorage.calendarAhead = Number(localStorage.calendarAhead ?? 0) + calendarBy;
  };
  window.setInterval = (job, every) => interval(job, every / 10);
  window.setTimeout = (job, after) => timeout(job, after === 2000 ? 200 : window.isImpatient ? 300 : after);
  window.buzzes = [];
  navigator.vibrate = (pattern) => buzzes.push(pattern);
}"""
HIDE = """(hidden) => {
  Object.defineProperty(document, "hidden", { value: hidden, configurable: true });
  document.dispatchEvent(new Event("visibilitychange"));
}"""
SLEEP = f"""([duration, calendarBy]) => {{
  const hide = {HIDE};
  hide(true);
  moveClocks(0, duration + calendarBy);
  hide(false);
}}"""


def phone_browser():
    return chromium(f"--host-resolver-rules=MAP {HOST} 127.0.0.1", "--no-proxy-server")


class _WiFi(BaseHTTPRequestHandler):
    def do_GET(self):
        served = self.server.served
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        # A browser that has this as its proxy names the host too, and may ask for others.
        self.path = self.path.removeprefix(served.url)
        answer = "drop" if served.is_cut else served.meddle(self.command, self.path, body)
        if not self.path.startswith("/"):
            answer = "drop"
        elif self.path == "/_drive":
            answer = served.driver.next_order(body)
        elif self.path.startswith("/stream"):
            answer = (204, [], b"")  # a stream never ends, and the site answers one request at a time
        if answer in (None, "lose the reply"):
            served.requests.append((self.command, self.path, self.headers, body))
            reply = served.do(lambda _: served.answer(self.command, self.path, self.headers, body))
            answer = answer or served.on_its_way_back(self.path, reply)
        if answer == "hang":
            served.closing.wait()
        if isinstance(answer, str):
            self.connection.shutdown(socket.SHUT_RDWR)
            return
        status, headers, content = answer
        self.send_response(status)
        for name, value in headers:
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(content)

    do_POST = do_HEAD = do_GET

    def log_message(self, *_):
        pass


class ServedSite(ExitStack):
    """`meddle` may answer in the site's place, or say "drop", "hang" or "lose the reply".

    `delay` may hold an answer back, once the site has given it.
    """

    def __init__(self, folder, browser, *parts, host=HOST):
        super().__init__()
        self.browser = browser
        self.is_cut = False
        self.meddle = lambda method, path, body: None
        self.delay = lambda path: None
        self.driver = None
        self.requests = []
        self._seeds = count()
        self.closing = threading.Event()
        server = ThreadingHTTPServer(("127.0.0.1", 0), _WiFi)
        server.served = self
        self.port = server.server_port
        self.url = f"http://{host}:{self.port}"
        # The site's databases and event loop belong to the thread that made them.
        self._thread = self.enter_context(ThreadPoolExecutor(1))
        header = f'{sites.HEADER}url = "{self.url}"\n'
        self._site = self._thread.submit(Website, folder, *parts, header=header).result()
        self.callback(self.do, Website.__exit__)
        for name, role in [("Aisha", "guard"), ("Ben", "guard"), ("Sam", "supervisor"), ("Ada", "admin")]:
            add_person(folder, name, role)
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        self.callback(server.server_close)
        self.callback(server.shutdown)
        self.callback(self.closing.set)

    def do(self, work):
        """`work` is handed the `Website`."""
        return self._thread.submit(work, self._site).result()

    def answer(self, method, path, headers, body):
        self._catch_up(self._site)
        client = Client(self._site.app, use_cookies=False)
        reply = client.open(path, method=method, headers=list(headers.items()), data=body, buffered=True)
        return reply.status_code, list(reply.headers), reply.data

    def on_its_way_back(self, path, reply):
        self.delay(path)
        return self.driver.with_driver(path, *reply) if self.driver else reply

    def add_site_phone(self, **pins):
        """The path in the code that adds it. Each of those guards gets that PIN, and has no password."""

        def add(site):
            admin = site.signed_in("Ada")
            for name, pin in pins.items():
                admin.submit("/people", do="add", name=name, role="guard", password="")
                assert admin.submit("/people", do="pin", name=name, pin=pin).status_code == 302
            return re.search(r"/phone/[\w-]+", admin.submit("/people/site-phone", name="Gate phone").text)[0]

        return self.do(add)

    def items(self, path, **query):
        return self.do(lambda site: self._catch_up(site).items(path, **query))

    def new_photograph(self, checkpoint):
        return photograph(f"{self.url}/t/{sites.tag(checkpoint)}", size=(640, 480), seed=next(self._seeds))

    def visits(self):
        return [(each["checkpoint"], each["by"]) for each in self.items("visits")]

    def acknowledge(self, alert, name):
        def post(site):
            visitor = site.signed_in(name)
            return visitor.post(
                f"/api/v1/alerts/{alert['id']}/ack", headers={"X-CSRFToken": visitor.csrf_token()}
            )

        assert self.do(post).status_code == 200

    def pass_time(self, duration):
        self.do(lambda site: site.until(offset(site.time.now + parse_duration(duration))))

    def phone(self, name="Aisha", **options):
        context = self.browser.new_context(**PHONE | options)
        self.callback(context.close)
        context.add_init_script(CLOCKS)
        phone = Phone(self, context.new_page())
        if name:
            phone.open("/login?next=/patrol").sign_in(name)
            expect(phone.page.locator("#signal")).to_have_text("Live")
        return phone

    @staticmethod
    def _catch_up(site):
        """What has happened at this instant is judged only once the instant has passed."""
        site.empty_inbox()
        site.pulse(site.time.now + 1)
        return site


class Phone:
    """One tab."""

    def __init__(self, served, page):
        self.served = served
        self.page = page
        self.main = page.locator("main")
        page.on("dialog", lambda dialog: dialog.accept())
        errors = []
        page.on("pageerror", lambda error: errors.append(error.stack))
        served.callback(lambda: errors == [] or _fail(errors))

    def open(self, path="/patrol"):
        self.page.goto(self.served.url + path)
        return self

    def new_tab(self, path="/patrol"):
        return Phone(self.served, self.page.context.new_page()).open(path)

    def reopen(self):
        """Closes the page, and opens it again as from a bookmark."""
        self.page.goto("about:blank")
        return self.open()

    def sign_in(self, name):
        self.page.get_by_label("Name").fill(name)
        self.page.get_by_label("Password").fill(PASSWORD)
        self.page.get_by_role("button", name="Sign in").click()
        return self

    def photograph(self, content):
        with self.page.expect_file_chooser() as camera:
            self.page.locator("#scan").tap()
        camera.value.set_files({"name": "image.jpg", "mimeType": "image/jpeg", "buffer": content})
        return self

    def scan(self, checkpoint):
        return self.photograph(self.served.new_photograph(checkpoint))

    def hold_panic(self):
        self.page.locator("#panic").click(delay=500)
        return self

    def says(self, words):
        expect(self.main).to_contain_text(words)
        return self

    def until(self, condition):
        """Waits for some JavaScript to be true, even in a page that is about to be replaced."""

        def is_true():
            with suppress(PlaywrightError):
                return self.page.evaluate(condition)

        eventually(is_true)
        return self

    def lose_signal(self):
        self.served.is_cut = True
        self.page.evaluate("link.refresh().then(link.refresh)")
        expect(self.page.locator("#signal")).to_have_text("No signal")
        return self

    def find_signal(self):
        self.served.is_cut = False
        return self.hurry()

    def hurry(self):
        """Brings on the page's next try."""
        self.served.pass_time("5s")
        self.page.evaluate("moveClocks(5000, 5000)")
        return self

    def hide(self, is_hidden=True):
        self.page.evaluate(HIDE, is_hidden)
        return self

    def sleep(self, duration, calendar_by=0):
        """In a pocket, where its timer stands still. Its calendar may be set meanwhile."""
        self.served.pass_time(duration)
        self.page.evaluate(SLEEP, [parse_duration(duration), calendar_by])
        return self


def _fail(errors):
    raise AssertionError(f"The page's scripts failed: {errors}")
