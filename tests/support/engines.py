"""Chromium, Firefox and WebKitGTK as a guard's phone, each started as its user would start it.

Under WebDriver, WebKit keeps nothing on the disk, and so has no cache to open a page from. So these run
with no automation at all, and the test's Wi-Fi adds a script to each page that asks it what to do next.
"""

import json
import os
import shutil
import signal
import subprocess
import threading
import time
from base64 import b64encode
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path

from watchclock_shared.time.durations import parse_duration

from .phones import CLOCKS, HOST, SLEEP
from .waiting import eventually

ENGINES = ("chromium", "firefox", "webkit")
_DRIVER = """(async () => {
  const isShown = (each) => each.getClientRects().length > 0;
  const controls = () => [...document.querySelectorAll("button, a")].filter(isShown);
  const find = (words) => controls().find((each) => each.innerText.trim() === words);
  const tell = (what) => fetch("/_drive", { method: "POST", body: JSON.stringify(what) });
  addEventListener("beforeunload", (event) => event.stopImmediatePropagation()); // nobody could answer
  addEventListener("error", ({ message }) => tell({ failure: message }));
  await new Promise((resolve) => addEventListener("load", resolve));
  // A tap can leave the page before its answer is sent. The next page sends it, or it would be repeated.
  for (let done = JSON.parse(sessionStorage.answer ?? "null"); ; ) {
    const order = await tell(done).then((reply) => reply.json(), () => null);
    if (done?.value?.goTo) {
      return done.value.goTo === "reload" ? location.reload() : location.assign(done.value.goTo);
    } else if (order && order.number !== done?.number) {
      const run = async () => new Function("find", `return ${order.code}`)(find);
      done = { number: order.number, value: await run().catch(() => null) };
      sessionStorage.answer = JSON.stringify(done.value?.goTo ? null : done);
    } else {
      await new Promise((resolve) => setTimeout(resolve, 40));
    }
  }
})();"""
_FIREFOX_SETTINGS = {
    "network.proxy.type": 1,
    "network.proxy.http": "127.0.0.1",
    "network.proxy.ssl": "127.0.0.1",
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "network.manage-offline-status": False,
    "dom.security.https_first": False,
    "datareporting.policy.dataSubmissionEnabled": False,
    "browser.sessionstore.resume_from_crash": False,
    "browser.aboutwelcome.enabled": False,
    "termsofuse.bypassNotification": True,
    "toolkit.startup.max_resumed_crashes": -1,
}


def _command(engine, profile, port):
    """Each has the test's Wi-Fi as its proxy, so that it reaches nothing else."""
    proxy = f"http://127.0.0.1:{port}"
    if engine == "chromium":
        as_root = ["--no-sandbox"] if os.geteuid() == 0 else []
        quiet = ["--no-first-run", "--disable-background-networking", "--disable-component-update"]
        plain_http = "--disable-features=HttpsUpgrades,HttpsFirstBalancedModeAutoEnable"
        return [
            "chromium",
            "--headless",
            *as_root,
            *quiet,
            plain_http,
            f"--user-data-dir={profile}",
            f"--proxy-server={proxy}",
        ]
    if engine == "firefox":
        settings = _FIREFOX_SETTINGS | {"network.proxy.http_port": port, "network.proxy.ssl_port": port}
        lines = (f"user_pref({json.dumps(name)}, {json.dumps(value)});\n" for name, value in settings.items())
        (profile / "user.js").write_text("".join(lines))
        return ["firefox-esr", "--headless", "--no-remote", "--profile", str(profile)]
    browsers = sorted(Path("/usr/lib").glob("*/webkit2gtk-4.*/MiniBrowser"))
    assert browsers, "This test needs WebKitGTK's MiniBrowser (apt-get install webkit2gtk-driver)"
    return [str(browsers[-1]), f"--proxy={proxy}", f"--cookies-file={profile}/cookies.sqlite"]


@contextmanager
def _screen():
    """The name of a virtual display."""
    assert shutil.which("Xvfb"), "This test needs Xvfb on the PATH (apt-get install xvfb)"
    command = ["Xvfb", "-displayfd", "1", "-nolisten", "tcp"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        try:
            yield f":{server.stdout.readline().strip()}"
        finally:
            server.terminate()


class RealPhone:
    """One tab in that engine, on a `ServedSite`."""

    def __init__(self, served, engine, profile):
        self.served = served
        self._command = _command(engine, profile, served.port)
        assert shutil.which(self._command[0]), f"This test needs {self._command[0]} on the PATH"
        homes = {f"XDG_{each}_HOME": str(profile / each) for each in ("CACHE", "DATA", "CONFIG")}
        self._environment = os.environ | homes | {"HOME": str(profile)}
        if engine == "webkit":
            self._environment["DISPLAY"] = served.enter_context(_screen())
        # No signal makes Firefox close tidily, and it writes localStorage down only after 5 seconds.
        self._time_to_save = 7 if engine == "firefox" else 1
        self._numbers = count()
        self._order = None
        self._value = None
        self._answered = threading.Event()
        self._process = None
        self.failures = []
        served.driver = self
        served.callback(self.quit)

    def start(self, path):
        silent = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        command = [*self._command, f"http://{HOST}:{self.served.port}{path}"]
        self._process = subprocess.Popen(command, env=self._environment, start_new_session=True, **silent)
        return self

    def quit(self):
        """Asks it to close, so that it writes its cookies down, and then ends whatever it has left."""
        if self._process:
            self._process.send_signal(signal.SIGINT)
            with suppress(subprocess.TimeoutExpired):
                self._process.wait(10)
            with suppress(ProcessLookupError):
                os.killpg(self._process.pid, signal.SIGKILL)
            self._process = None

    def restart(self, path):
        time.sleep(self._time_to_save)
        self.quit()
        return self.start(path)

    def with_driver(self, path, status, headers, content):
        """An answer of the site's, changed so that the page runs what the test asks."""
        if path.startswith("/static/theme.js"):
            content += f"\n{CLOCKS}\n{_DRIVER}".encode()
        kept = [pair for pair in headers if pair[0] not in ("Content-Security-Policy", "Content-Length")]
        return status, [*kept, ("Content-Length", str(len(content)))], content

    def next_order(self, body):
        done = json.loads(body) or {}
        if "failure" in done:
            self.failures.append(done["failure"])
        elif self._order and done.get("number") == self._order["number"]:
            self._order, self._value = None, done.get("value")
            self._answered.set()
        return 200, [("Content-Type", "application/json")], json.dumps(self._order).encode()

    def run(self, code, seconds=60):
        self._answered.clear()
        self._order = {"number": next(self._numbers), "code": code}
        assert self._answered.wait(seconds), f"No page is open to run {code[:80]}"
        return self._value

    def until(self, code):
        try:
            eventually(lambda: self.run(code))
        except AssertionError:
            raise AssertionError(f"Never {code}. It says: {self.run('document.body.innerText', 5)}") from None
        return self

    def says(self, words):
        return self.until(f"document.body.innerText.includes({json.dumps(words)})")

    def tap(self, words):
        return self.until(f"(find({json.dumps(words)}).click(), true)")

    def type(self, selector, text):
        return self.until(f"(document.querySelector({json.dumps(selector)}).value = {json.dumps(text)})")

    def go_to(self, path):
        self.run(f"(window.isOld = true, {{ goTo: {json.dumps(path)} }})")
        return self

    def open(self, path):
        return self.go_to(path).until("!window.isOld")

    def scan(self, checkpoint):
        content = b64encode(self.served.new_photograph(checkpoint)).decode()
        count = self.run("queue.all().length")
        self.run(f"""(() => {{
          const bytes = Uint8Array.from(atob("{content}"), (each) => each.charCodeAt(0));
          const chosen = new DataTransfer();
          chosen.items.add(new File([bytes], "image.jpg", {{ type: "image/jpeg" }}));
          const camera = document.querySelector("#scan input");
          camera.files = chosen.files;
          camera.dispatchEvent(new Event("change"));
        }})()""")
        return self.until(f"queue.all().length > {count}")

    def sleep(self, duration, calendar_by=0):
        self.served.pass_time(duration)
        self.run(f"({SLEEP})([{parse_duration(duration)}, {calendar_by}])")
        return self
