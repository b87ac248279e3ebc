"""A fresh checkout under `docker compose up`, wherever an engine answers."""

import json
import os
import re
import subprocess
from shutil import copytree, ignore_patterns

import pytest
import requests

from tests.support.browser import chromium, expect
from tests.support.mosquitto import PROJECT, engine_answers
from tests.support.waiting import eventually, free_port

HOST_USER = 1000 if os.getuid() == 0 else os.getuid()
# A receiver beside the services, since how a container reaches its host differs between engines.
RECEIVER = """
from http.server import *
class Print(BaseHTTPRequestHandler):
    def do_POST(self):
        print(self.rfile.read(int(self.headers["Content-Length"])).decode(), file=open("/tmp/pushes", "a"))
        self.send_response(200); self.end_headers()
HTTPServer(("", 9000), Print).serve_forever()
"""


@pytest.mark.skipif(not engine_answers(), reason="no Docker engine answers; see scripts/with-docker")
def test_compose(tmp_path, held):
    checkout = tmp_path / f"watchclock{os.getpid()}"
    copytree(
        PROJECT,
        checkout,
        ignore=ignore_patterns(".venv*", ".git", ".*_cache", "data", "site", ".env", "tests"),
    )
    os.chown(checkout / "docker-compose.yml", HOST_USER, -1)
    web, ingest, mqtt = ports = [free_port() for _ in range(3)]
    (checkout / ".env").write_text(
        "".join(f"WATCHCLOCK_{n}_PORT={p}\n" for n, p in zip(["WEB", "INGEST", "MQTT"], ports, strict=True))
    )

    def compose(*arguments, check=True, **options):
        result = subprocess.run(
            ["docker", "compose", *arguments], cwd=checkout, capture_output=True, **options
        )
        assert not (check and result.returncode), result.stderr.decode() + logs()
        return result.stdout

    def logs():
        return compose("logs", "--no-color", check=False).decode()

    def healthy():
        containers = json.loads(subprocess.check_output(["docker", "inspect", *compose("ps", "-q").split()]))
        running = [each for each in containers if each["State"]["Running"]]
        assert all(each["Config"]["User"] in ("watchclock", "1883:1883") for each in running)
        return [each["State"]["Health"]["Status"] for each in running] == ["healthy"] * 5

    held.callback(compose, "down", "--volumes", "--rmi", "local")
    compose("up", "--detach", "--build")
    welcome = eventually(lambda: re.search(r"http://\S+/welcome/\w+", logs()), 90)[0]
    box = re.search(r"The box's URL is (\S+)", logs())[1]
    site_file = checkout / "site/site.toml"
    assert (site_file.stat().st_uid, site_file.stat().st_mode & 0o777, f":{ingest}/" in box) == (
        HOST_USER,
        0o640,
        True,
    )
    key = re.findall(r'token = "(\w+)"', site_file.read_text())[-1]

    def api(path):
        reply = requests.get(f"http://localhost:{web}{path}", headers={"Authorization": f"Bearer {key}"})
        reply.raise_for_status()
        return reply

    page = held.enter_context(chromium()).new_page()
    page.goto(welcome)
    page.get_by_label("Name").fill("admin")
    page.get_by_label("Password").fill("correct horse")
    page.get_by_role("button", name="Create admin").click()
    expect(page.locator(".point")).to_have_count(5)

    compose("exec", "-d", "-T", "web", "python", "-c", RECEIVER)
    edited = site_file.read_text().replace('threshold = "60m"', 'threshold = "20s"', 1)
    edited += '[[notify]]\nid = "phone"\nurl = "json://web:9000"\n'
    edited += '[[key]]\nid = "reader"\nrole = "subscriber"\ntoken = "reader-0123456789"\n'
    subprocess.run(["curl", "-fsS", f"{box}?source=north-gate"], check=True)
    site_file.write_text(edited)
    expect(page.locator(".cards")).to_contain_text("Patrol not done: North Gate", timeout=60_000)
    login = [
        "-p",
        str(mqtt),
        "-u",
        "reader",
        "-P",
        "reader-0123456789",
        "-t",
        "watchclock/my-site/state/alerts/+",
        "-C",
        "1",
    ]
    assert (
        json.loads(subprocess.check_output(["mosquitto_sub", *login], timeout=30))["subject"] == "north-gate"
    )
    assert 'watchclock_checkpoint_state{checkpoint="north-gate",state="overdue"} 1.0' in api("/metrics").text
    eventually(lambda: b"North Gate" in compose("exec", "-T", "web", "cat", "/tmp/pushes", check=False))
    site_file.write_text(edited.replace('"20s"', '"21s"'))
    subprocess.run(["curl", "-fsS", f"{box}?source=north-gate"], check=True)
    expect(page.locator(".cards .card")).to_have_count(0)
    eventually(healthy, 90)
    assert b"went to the broker and back" in compose("exec", "-T", "web", "watchclock", "doctor")

    def first_alert_is_kept():
        eventually(lambda: api("/api/v1/alerts").json()["items"][-1]["reason"] == "visited", 90)
        page.goto(f"http://localhost:{web}/")
        expect(page.locator(".point")).to_have_count(5)

    backup = compose("exec", "-T", "timer", "watchclock", "backup", "-")
    compose("down")
    compose("up", "--detach", "--build")
    first_alert_is_kept()
    compose("down", "--volumes")
    compose("run", "--rm", "-T", "init", "watchclock", "restore", "--force", "-", input=backup)
    compose("up", "--detach")
    first_alert_is_kept()
    assert key not in logs()
    assert "Traceback" not in logs()
