"""Watchclock as real processes, used from outside as its users would."""

import os
import signal
import subprocess
import sys

import requests

from watchclock_shared.vocabulary import ROLES, SERVICES

from . import sites
from .accounts import PASSWORD, add_person, csrf_token
from .waiting import eventually, free_port


class Installation:
    """With a broker it is four processes, and without one it is `watchclock up`."""

    def __init__(self, folder, *parts, broker=None, header=sites.HEADER):
        self.folder, self.broker = folder, broker
        self.config, self.data, self.log = folder / "site.toml", folder / "data", folder / "log"
        self.web_port, self.ingest_port = free_port(), free_port()
        self.web, self.ingest = (f"http://127.0.0.1:{port}" for port in (self.web_port, self.ingest_port))
        self.header = header.replace("{web}", self.web)
        self.command = [sys.executable, "-m", "watchclock"]
        self.wrapper = []
        self.processes = {}
        self.environment = os.environ | {
            "WATCHCLOCK_CONFIG": str(self.config),
            "WATCHCLOCK_DATA": str(self.data),
            "WATCHCLOCK_HOST": "127.0.0.1",
            "WATCHCLOCK_WEB_PORT": str(self.web_port),
            "WATCHCLOCK_INGEST_PORT": str(self.ingest_port),
            "PYTHONUNBUFFERED": "1",
        }
        self.write(*parts)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for name in list(self.processes):
            self.kill(name)
        log = self.log.read_text() if self.log.exists() else ""
        print(log)
        assert "Traceback" not in log, log[log.find("Traceback") :][:4000]
        assert "-token-" not in log, "a token was logged"
        assert "-tag-" not in log, "a tag was logged"

    def write(self, *parts):
        """It has a key for each role that every release knows."""
        keys = (sites.key(role) for role in ROLES if role != "client")
        self.config.write_text(self.header + "".join(keys) + "".join(parts))

    def start(self, *names, wait=True):
        for name in names or (SERVICES if self.broker else ["up"]):
            arguments = ["run", name] if name == "gateway" else [name]
            if name in SERVICES:
                arguments = [
                    "run",
                    name,
                    "--broker",
                    self.broker.url(name),
                    "--broker-logins",
                    self.broker.logins,
                ]
            with self.log.open("a") as log:
                self.processes[name] = subprocess.Popen(
                    self.wrapper + self.command + arguments,
                    env=self.environment,
                    cwd=self.folder,
                    stdout=log,
                    stderr=log,
                )
        if wait:
            self.wait_until_well()
        return self

    def wait_until_well(self):
        def well():
            metrics = self.metrics()
            return (
                all(metrics[f'service_up{{service="{each}"}}'] for each in SERVICES)
                and metrics["judged_until_timestamp_seconds"]
            )

        eventually(well, 60)

    def kill(self, name):
        self.processes[name].kill()
        self.processes.pop(name).wait()

    def stop(self):
        for process in self.processes.values():
            process.send_signal(signal.SIGINT)
        assert [process.wait(30) for process in self.processes.values()] == [0] * len(self.processes)
        self.processes.clear()

    def cli(self, *arguments, input=None):
        command = [*self.command, *map(str, arguments)]
        return subprocess.run(
            command,
            env=self.environment,
            cwd=self.folder,
            input=input,
            capture_output=True,
            text=True,
            timeout=120,
        )

    def add_people(self, *roles):
        """One for each role, named after it."""
        for role in roles:
            add_person(self.data, role, role)
        return self

    def session(self, name, password=PASSWORD):
        """Signed in as a browser would be. Its `reply` is the answer to the sign-in form."""
        session = requests.Session()
        form = {
            "name": name,
            "password": password,
            "csrf_token": csrf_token(session.get(f"{self.web}/login").text),
        }
        session.reply = session.post(f"{self.web}/login", form)
        return session

    def api(self, path, method="GET", role="admin", **options):
        headers = {"Authorization": f"Bearer {sites.token(role)}"} if role else {}
        url = self.web + (path if path.startswith("/") else f"/api/v1/{path}")
        return requests.request(method, url, headers=headers, timeout=60, allow_redirects=False, **options)

    def items(self, path, **query):
        reply = self.api(path, params={"limit": 1000} | query)
        reply.raise_for_status()
        page = reply.json()
        return page["items"] + (self.items(path, **query | {"cursor": page["next"]}) if page["next"] else [])

    def metrics(self):
        lines = self.api("/metrics").text.splitlines()
        pairs = (
            line.removeprefix("watchclock_").rsplit(" ", 1) for line in lines if not line.startswith("#")
        )
        return {name: float(value) for name, value in pairs}

    def event(self, device="box", body=None, **fields):
        return requests.post(f"{self.ingest}/e/{sites.token(device)}", body, params=fields, timeout=30)

    def report(self, *keys, watcher="certs"):
        conditions = [key if isinstance(key, dict) else {"key": key} for key in keys]
        return requests.put(
            f"{self.ingest}/watch/{sites.token(watcher)}", json={"conditions": conditions}, timeout=30
        )
