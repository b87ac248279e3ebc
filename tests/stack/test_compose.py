"""A fresh clone under `docker compose up`, wherever an engine answers."""

import json
import os
import re
import shutil
import socket
import ssl
import subprocess
from http.client import HTTPSConnection

import pytest
import requests
import yaml
from cryptography.x509 import DNSName

from tests.support.browser import chromium, expect
from tests.support.first_run import walk_from_welcome_to_report
from tests.support.internet import self_signed
from tests.support.mosquitto import PROJECT, engine_answers
from tests.support.waiting import eventually, free_port
from watchclock_shared.site.load import load_site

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

needs_engine = pytest.mark.skipif(
    not engine_answers(), reason="no Docker engine answers; see scripts/with-docker"
)


class Checkout:
    """A git clone of the working tree, owned by an ordinary user, with free ports in its .env file."""

    def __init__(self, parent, umask):
        # Uncommitted changes are to be tested too, so they are committed to a repository of our own.
        origin = parent / "origin.git"
        subprocess.run(["git", "init", "--quiet", "--bare", origin], check=True)
        git = ["git", f"--git-dir={origin}", f"--work-tree={PROJECT}"]
        git += ["-c", "user.name=test", "-c", "user.email=test@example.com"]
        subprocess.run([*git, "add", "--all"], check=True)
        subprocess.run([*git, "commit", "--quiet", "--message=The working tree"], check=True)

        # Compose names containers and images after the folder, so no other run may have this name.
        self.folder = parent / f"watchclock{os.getpid()}umask{umask:o}"
        subprocess.run(["git", "clone", "--quiet", origin, self.folder], umask=umask, check=True)
        subprocess.run(["chown", "-R", str(HOST_USER), self.folder], check=True)
        self.site_file = self.folder / "site/site.toml"

        self.web_port = free_port()
        self.ingest_port = free_port()
        self.mqtt_port = free_port()
        (self.folder / ".env").write_text(
            f"WATCHCLOCK_WEB_PORT={self.web_port}\n"
            f"WATCHCLOCK_INGEST_PORT={self.ingest_port}\n"
            f"WATCHCLOCK_MQTT_PORT={self.mqtt_port}\n"
        )

    def compose(self, *arguments, check=True, **options):
        command = ["docker", "compose", *arguments]
        result = subprocess.run(command, cwd=self.folder, capture_output=True, **options)
        assert not (check and result.returncode), result.stderr.decode() + self.logs()
        return result.stdout

    def logs(self):
        return self.compose("logs", "--no-color", check=False).decode()

    def healthy(self):
        ids = self.compose("ps", "-q").split()
        containers = json.loads(subprocess.check_output(["docker", "inspect", *ids]))
        running = [each for each in containers if each["State"]["Running"]]
        assert all(each["Config"]["User"] in ("watchclock", "1883:1883") for each in running)
        return [each["State"]["Health"]["Status"] for each in running] == ["healthy"] * 5

    def starter_token(self):
        """The token of the starter file's last key, which is a viewer's."""
        return re.findall(r'token = "(\w+)"', self.site_file.read_text())[-1]


@pytest.fixture
def clone(tmp_path, held):
    def make(umask):
        checkout = Checkout(tmp_path, umask)
        held.callback(checkout.compose, "down", "--volumes", "--rmi", "local")
        return checkout

    return make


def test_every_bind_mount_is_labelled_for_selinux():
    compose_file = yaml.safe_load((PROJECT / "docker-compose.yml").read_text())
    mounts = [mount for service in compose_file["services"].values() for mount in service.get("volumes", [])]
    bind_mounts = [mount for mount in mounts if mount.partition(":")[0] not in compose_file["volumes"]]
    assert bind_mounts
    for mount in bind_mounts:
        options = mount.rpartition(":")[2].split(",")
        # A capital Z would keep the folder for one container, and several share each of these.
        assert "z" in options, mount


def replace_a_tag_and_then_edit_by_hand(checkout, page):
    site_file = checkout.site_file
    web = f"http://localhost:{checkout.web_port}"

    def as_host_user(script):
        # From within the folder, since that user may not pass through the test's own folders above it.
        identity = {"user": HOST_USER, "group": HOST_USER, "extra_groups": []} if os.getuid() == 0 else {}
        subprocess.run(["sh", "-ec", script], cwd=site_file.parent, check=True, **identity)

    def sheet_shows(text):
        page.goto(f"{web}/labels")
        return page.locator(".qr-label", has_text=text).count() == 1

    # sed saves by renaming, as many editors do.
    as_host_user("""sed -i 's/^# url = "http:/url = "http:/' site.toml""")
    as_host_user("""sed -i '/^id = "west-door"/a tag = "old-tag-0123"' site.toml""")
    eventually(lambda: sheet_shows("West Door"))
    before = site_file.stat()
    page.get_by_role("link", name="Replace the label at West Door").click()
    page.get_by_role("button", name="Replace it").click()
    expect(page.get_by_role("status")).to_contain_text("no longer works")
    new_tag = page.locator(".label-tools pre").text_content().rpartition("/")[2]
    assert f'tag = "{new_tag}"' in site_file.read_text()
    assert "old-tag-0123" not in site_file.read_text()
    after = site_file.stat()
    assert (after.st_uid, after.st_gid, after.st_mode) == (HOST_USER, before.st_gid, before.st_mode)
    assert os.listdir(site_file.parent) == ["site.toml"]

    # The shell's > writes into the file that is there, as nano does.
    as_host_user("""text=$(sed 's/West Door/Back Door/' site.toml); printf '%s\\n' "$text" > site.toml""")
    eventually(lambda: sheet_shows("Back Door"))
    assert new_tag not in checkout.logs()


@needs_engine
def test_compose(clone, held):
    checkout = clone(umask=0o027)
    compose = checkout.compose
    site_file = checkout.site_file
    web = f"http://localhost:{checkout.web_port}"

    compose("up", "--detach", "--build")
    welcome = eventually(lambda: re.search(r"http://\S+/welcome/\w+", checkout.logs()), 90)[0]
    box = re.search(r"The box's URL is (\S+)", checkout.logs())[1]
    assert f":{checkout.ingest_port}/" in box
    assert site_file.stat().st_uid == HOST_USER
    assert site_file.stat().st_mode & 0o777 == 0o660
    key = checkout.starter_token()

    def api(path):
        reply = requests.get(web + path, headers={"Authorization": f"Bearer {key}"})
        reply.raise_for_status()
        return reply

    page = held.enter_context(chromium()).new_page()
    page.goto(welcome)
    page.get_by_label("Name").fill("admin")
    page.get_by_label("Password").fill("correct horse")
    page.get_by_role("button", name="Create admin").click()
    page.get_by_role("link", name="Skip the guided start").click()
    expect(page.locator(".point")).to_have_count(5)

    compose("exec", "-d", "-T", "web", "python", "-c", RECEIVER)
    edited = site_file.read_text().replace('threshold = "60m"', 'threshold = "20s"', 1)
    edited += '[[notify]]\nid = "phone"\nurl = "json://web:9000"\n'
    edited += '[[key]]\nid = "reader"\nrole = "subscriber"\ntoken = "reader-0123456789"\n'
    subprocess.run(["curl", "-fsS", f"{box}?source=north-gate"], check=True)
    site_file.write_text(edited)
    expect(page.locator("[data-region=needs]")).to_contain_text("Patrol not done: North Gate", timeout=60_000)
    subscribe = ["mosquitto_sub", "-p", str(checkout.mqtt_port), "-u", "reader", "-P", "reader-0123456789"]
    subscribe += ["-t", f"watchclock/{load_site(site_file).id}/state/alerts/+", "-C", "1"]
    alert = json.loads(subprocess.check_output(subscribe, timeout=30))
    assert alert["subject"] == "north-gate"
    assert 'watchclock_checkpoint_state{checkpoint="north-gate",state="overdue"} 1.0' in api("/metrics").text
    eventually(lambda: b"North Gate" in compose("exec", "-T", "web", "cat", "/tmp/pushes", check=False))
    site_file.write_text(edited.replace('"20s"', '"21s"'))
    subprocess.run(["curl", "-fsS", f"{box}?source=north-gate"], check=True)
    expect(page.locator(".cards .card")).to_have_count(0)
    eventually(checkout.healthy, 90)
    assert b"went to the broker and back" in compose("exec", "-T", "web", "watchclock", "doctor")

    replace_a_tag_and_then_edit_by_hand(checkout, page)

    def first_alert_is_kept():
        eventually(lambda: api("/api/v1/alerts").json()["items"][-1]["reason"] == "visited", 90)
        page.goto(web)
        expect(page.locator(".point")).to_have_count(5)

    backup = compose("exec", "-T", "timer", "watchclock", "backup", "-")
    compose("down")
    compose("up", "--detach", "--build")
    first_alert_is_kept()
    compose("down", "--volumes")
    compose("run", "--rm", "-T", "init", "watchclock", "restore", "--force", "-", input=backup)
    compose("up", "--detach")
    first_alert_is_kept()
    assert key not in checkout.logs()
    assert "Traceback" not in checkout.logs()


@needs_engine
def test_a_fresh_install_is_set_up_in_the_browser(clone):
    checkout = clone(umask=0o022)
    checkout.compose("up", "--detach", "--build")
    welcome = eventually(lambda: re.search(r"http://\S+/welcome/\w+", checkout.logs()), 90)[0]
    eventually(checkout.healthy, 90)
    checkout.compose("exec", "-d", "-T", "web", "python", "-c", RECEIVER)

    def pushes():
        return checkout.compose("exec", "-T", "web", "cat", "/tmp/pushes", check=False).decode()

    walk_from_welcome_to_report(welcome, ntfy_server="http://web:9000", pushes=pushes)
    assert checkout.site_file.stat().st_uid == HOST_USER
    assert "Traceback" not in checkout.logs()


@needs_engine
def test_a_private_clone_serves_mqtt_over_tls_as_the_manual_says(clone):
    checkout = clone(umask=0o077)
    checkout.compose("up", "--detach", "--build")
    eventually(checkout.healthy, 90)

    settings = checkout.folder / "deploy/mosquitto"
    make_certificate = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=localhost"
    make_certificate += " -keyout server.key -out server.crt"
    subprocess.run(make_certificate.split(), cwd=settings, umask=0o077, check=True)
    manual = (PROJECT / "docs/reference/network.md").read_text()
    with (settings / "mosquitto.conf").open("a") as config:
        config.write(re.search(r"listener 8883[^`]+", manual)[0])
    tls_port = free_port()
    compose_file = checkout.folder / "docker-compose.yml"
    compose_file.write_text(compose_file.read_text().replace(':1883"]', f':1883", "{tls_port}:8883"]'))
    checkout.compose("up", "--detach", "--force-recreate")
    eventually(checkout.healthy, 90)

    subscribe = ["mosquitto_sub", "-h", "localhost", "-p", str(tls_port), "--cafile", settings / "server.crt"]
    subscribe += ["-u", "prometheus", "-P", checkout.starter_token()]
    subscribe += [
        "-t",
        f"watchclock/{load_site(checkout.folder / 'site/site.toml').id}/status/timer",
        "-C",
        "1",
    ]
    assert subprocess.check_output(subscribe, timeout=30) == b"online\n"
    assert (settings / "server.key").stat().st_mode & 0o777 == 0o640


@needs_engine
def test_one_command_gives_a_control_room_its_tunnels_and_another_starts_a_site(clone, held):
    checkout = clone(0o077)
    bundle = checkout.folder / "deploy/caddy/certificates/wildcard.pem"
    bundle.write_bytes(self_signed(DNSName("sites.test"), DNSName("*.sites.test")))
    # Caddy is to ask no public authority. These stand in for the DNS, and for a certificate that all trust.
    (checkout.folder / "deploy/caddy/test.options").write_text("local_certs\nskip_install_trust\n")
    hosted_file = checkout.folder / "deploy/hosted-site/docker-compose.yml"
    hosted = yaml.safe_load(hosted_file.read_text())
    site = hosted["services"]["site"]
    site["extra_hosts"] = [f"{name}sites.test:host-gateway" for name in ("", "oak-yard.")]
    site["environment"]["REQUESTS_CA_BUNDLE"] = "/trusted.pem"
    site["volumes"].append(f"{shutil.copy(bundle, checkout.folder / 'trusted.pem')}:/trusted.pem")
    hosted_file.write_text(yaml.safe_dump(hosted))
    its_own = ["--project-name", "watchclock-site-oak-yard", "--file", hosted_file]
    held.callback(checkout.compose, "--profile", "tunnels", "down")
    held.callback(checkout.compose, *its_own, "down", "--volumes")

    with (checkout.folder / ".env").open("a") as settings:
        settings.write(
            f"\n{(checkout.folder / 'deploy/tunnels.env').read_text()}WATCHCLOCK_DOMAIN=sites.test\n"
        )
    checkout.compose("up", "-d", "--build")

    def published(*services):
        containers = checkout.compose("ps", "--quiet", *services).decode().split()
        return "".join(subprocess.check_output(["docker", "port", each], text=True) for each in containers)

    assert set(re.findall(r"0\.0\.0\.0:(\d+)", published())) == {"80", "443", "8022"}
    assert re.findall(r"-> (.*):", published("web", "ingest", "mosquitto")) == ["127.0.0.1"] * 3
    eventually(
        lambda: "https://sites.test/welcome/" in checkout.logs() and "for tunnels" in checkout.logs(), 90
    )

    def host_site(argument):
        done = subprocess.run(
            ["scripts/host-site", argument], cwd=checkout.folder, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stderr + checkout.logs()
        return done.stdout

    def status_of(path):
        connection = HTTPSConnection("oak-yard.sites.test", context=ssl.create_default_context(cafile=bundle))
        connection._create_connection = lambda *_: socket.create_connection(("127.0.0.1", 443))
        connection.request("GET", path)
        return connection.getresponse().status

    welcome = re.search(r"https://oak-yard.sites.test(/welcome/\w+)$", host_site("Oak Yard").strip())[1]
    assert status_of(welcome) == 200
    assert checkout.compose(*its_own, "exec", "-T", "site", "watchclock", "backup", "-").startswith(b"PK")
    host_site("--upgrade")
    eventually(lambda: status_of(welcome) == 200, 60)
