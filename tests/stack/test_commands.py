import re
import signal
import socket
import subprocess
import sys
import sysconfig
from shutil import copytree, ignore_patterns

import pytest
import requests

from tests.support.mosquitto import PROJECT
from tests.support.sites import checkpoint, device, target, token, watcher
from tests.support.waiting import eventually, free_port


def refusal(result):
    assert result.returncode == 1, result.stderr
    assert "Traceback" not in result.stderr
    return result.stderr


def test_init_writes_a_private_starter_that_passes_check_and_never_overwrites(install):
    site = install()
    assert "already exists" in refusal(site.cli("init"))
    tokens = []
    for _ in range(2):
        site.config.unlink()
        tokens += re.findall(r"URL is \S+/e/(\w{16})\n", site.cli("init").stdout)
    assert len(set(tokens)) == 2
    assert site.config.stat().st_mode & 0o777 == 0o600
    checked = site.cli("check")
    assert checked.returncode == 0
    assert "5 checkpoints" in checked.stdout
    assert "unsupervised" in checked.stdout


def test_check_refuses_a_target_that_apprise_does_not_understand(install):
    message = refusal(install(target(url="pigeon://secret")).cli("check"))
    assert '[[notify]] "phone": Apprise does not understand' in message
    assert "secret" not in message


def test_a_port_in_use_and_a_second_timer_each_get_one_line(install):
    site = install()
    with socket.create_server(("127.0.0.1", site.web_port)):
        assert (
            refusal(site.cli("up"))
            == f"Port {site.web_port} is in use; free it, or choose another with --web-port\n"
        )
    second = site.start().cli("run", "timer", "--broker", f"mqtt://127.0.0.1:{free_port()}")
    assert refusal(second) == f"Watchclock's timer is already running on {site.data}; stop it first\n"


def test_fifty_open_screens_starve_nothing_and_do_not_hold_up_ctrl_c(install, held):
    site = install(device(), checkpoint()).start()
    streams = [held.enter_context(site.api("/stream?wall", stream=True)).iter_lines() for _ in range(50)]
    site.event(source="gate", kind="fall")
    assert all(any(b"Person has fallen" in line for line in stream) for stream in streams)
    held.enter_context(socket.create_connection(("127.0.0.1", site.web_port)))
    assert site.items("alerts")
    site.stop()  # gunicorn's own way would wait 30 s for the streams, and so fail this


def test_report(install):
    site = install(watcher()).start()
    url = f"{site.ingest}/watch/{token('certs')}"

    def standing():
        return sorted(alert["subject"] for alert in site.items("alerts", status="open,acked"))

    assert site.cli("report", url, input="\ufeffa\r\n\r\n b \r\n").returncode == 0
    eventually(lambda: standing() == ["certs/a", "certs/b"])
    assert "--allow-empty" in refusal(site.cli("report", url, input="\n"))
    assert "failed with status 3" in refusal(site.cli("report", url, "--", "sh", "-c", "echo c; exit 3"))
    assert "Cannot run" in refusal(site.cli("report", url, "--", "no-such-program"))
    assert "starts like JSON" in refusal(site.cli("report", url, input='{"conditions": ['))
    assert "refused with 401" in refusal(site.cli("report", url + "x", input="c"))
    assert "go to port" in refusal(site.cli("report", url.replace(site.ingest, site.web), input="c"))
    assert standing() == ["certs/a", "certs/b"]
    assert site.cli("report", url, input="\x1b[31m[WARN] c\x1b[0m").returncode == 0
    eventually(lambda: standing() == ["certs/[WARN] c"])
    assert site.cli("report", url, "--", "echo", '[{"key": "c", "severity": "critical"}]').returncode == 0
    eventually(lambda: standing() == ["certs/c"])
    assert site.cli("report", url, "--allow-empty", input="").returncode == 0
    eventually(lambda: standing() == [])


def test_doctor(install, broker):
    site = install(device(silent_after="1d"), broker=broker).start()
    site.event(kind="heartbeat")
    well = site.cli("doctor", "--broker", broker.url("web"))
    assert well.returncode == 0, well.stdout
    assert "went to the broker and back" in well.stdout
    site.write(device(silent_after="1s"), target())
    eventually(lambda: site.metrics().get('push_failing{target="phone"}'))
    site.kill("web")
    broker.kill()
    unwell = site.cli("doctor", "--broker", broker.url("web"))
    failures = " ".join(line for line in unwell.stdout.splitlines() if line.startswith("FAIL"))
    assert unwell.returncode == 1
    assert all(
        words in failures
        for words in ["cannot be reached", "Not running: web", '"box" is silent', 'to "phone" fail']
    )


def test_the_demo_is_lived_in_and_touches_no_real_site(install):
    site = install()
    before = site.config.read_text()
    site.start("demo", wait=False)
    password = eventually(lambda: re.search(r"with the password (\w+)", site.log.read_text()), 60)[1]
    session = site.session("demo", password)
    total = session.get(f"{site.web}/api/v1/report?from=2020-01-01").json()["total"]
    assert min(total[name] for name in ("visits", "missed", "unverified", "excused")) > 0
    *week, under_way = session.get(f"{site.web}/api/v1/rounds").json()["items"]
    assert len(week) > 80
    assert [each["verdict"] for each in week if each["verdict"] != "done"] == ["unverified", "missed"]
    assert [each["flags"] for each in week if each["flags"]] == [["late"]]
    assert {point["verdict"] for point in under_way["points"]} == {"visited", None}
    assert "ambulance" in str(next(each for each in week if each["verdict"] == "missed")["reasons"])
    *_, outgoing, on_duty = session.get(f"{site.web}/api/v1/shifts").json()["items"]
    assert "lift engineer" in outgoing["note"]
    assert "1 note" in on_duty["handover"]
    assert on_duty["to"] is None
    lamp, _, gate = session.get(f"{site.web}/api/v1/entries").json()["items"]
    assert lamp["released"]
    assert gate["open"]
    assert session.get(f"{site.web}/api/v1/entries/3/photos/1").headers["Content-Type"] == "image/jpeg"
    [sent] = eventually(lambda: session.get(f"{site.web}/api/v1/sent-reports").json()["items"], 30)
    assert session.get(f"{site.web}/api/v1/sent-reports/{sent['id']}/pdf").content.startswith(b"%PDF")
    eventually(lambda: "The phone buzzes" in site.log.read_text())
    site.processes["demo"].send_signal(signal.SIGINT)
    assert site.processes["demo"].wait(30) == 0
    assert not site.data.exists()
    assert site.config.read_text() == before


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_installed_copy_runs_the_main_job_outside_the_checkout(source, install, receiver, tmp_path):
    copy = tmp_path / "copy"
    target_folder = tmp_path / "installed"
    copytree(
        PROJECT,
        copy,
        ignore=ignore_patterns(".venv*", ".git", ".*_cache", "data", "__pycache__", "tests", "docs"),
    )
    pip = [sys.executable, "-m", "pip", "--quiet", "--disable-pip-version-check"]
    alone = ["--no-deps", "--no-build-isolation"]
    if source == "git":
        commit = (
            "git init -q && git add . && git -c user.name=test -c user.email=test@example.com commit -qm copy"
        )
        subprocess.run(commit, shell=True, cwd=copy, check=True)
    else:
        subprocess.run([*pip, "wheel", *alone, "-w", tmp_path, copy], check=True)
    package = f"git+{copy.as_uri()}" if source == "git" else next(tmp_path.glob("*.whl"))
    subprocess.run([*pip, "install", *alone, "--target", target_folder, package], check=True)

    site = install(device(), checkpoint(threshold="1s"), target(url=receiver.url(), rules="patrol"))
    # Without site.py, the checkout's own editable install cannot be found.
    site.command = [sys.executable, "-S", target_folder / "bin/watchclock"]
    site.environment["PYTHONPATH"] = f"{target_folder}:{sysconfig.get_path('purelib')}"
    assert site.cli("init", "--config", "starter.toml").returncode == 0
    site.start()
    eventually(lambda: receiver.titles() == ["Maple Court: Patrol not done: east"])
    page = site.api("/").text
    assert "east" in page
    assert {requests.get(site.web + path).status_code for path in re.findall(r'"(/static/[^"]+)"', page)} == {
        200
    }
    assert "Iniciar sesión" in requests.get(f"{site.web}/login", headers={"Accept-Language": "es"}).text
    assert "Escanear" in requests.get(f"{site.web}/static/languages.js").text
    assert site.api("report?format=pdf").content.startswith(b"%PDF")
