"""A control room on an internet that is all on loopback: its gateway, Caddy, and pebble for certificates.

Names under .test lead to Caddy: for Python through a proxy, and for Chromium by its own rules.
"""

import base64
import hashlib
import json
import os
import shutil
import socket
import subprocess
import threading
from contextlib import ExitStack, suppress
from datetime import UTC, datetime, timedelta
from ipaddress import ip_address
from pathlib import Path
from socketserver import StreamRequestHandler, ThreadingTCPServer
from tempfile import TemporaryDirectory

import requests
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from . import sites
from .browser import chromium
from .installation import Installation
from .mosquitto import PROJECT
from .waiting import accepts, eventually, free_port

DOMAIN = "sites.test"
ROOM = "https://hq.test"
LAN = "pc.lan"
ROOM_HEADER = f"""[site]\nid = "hq"\nname = "HQ"\ntimezone = "UTC"\nurl = "{ROOM}"
[tunnels]\ndomain = "{DOMAIN}"\nhost = "127.0.0.1"\n"""
_PEM = serialization.Encoding.PEM


def self_signed(*names):
    """A certificate and then its key, as PEM."""
    key = ec.generate_private_key(ec.SECP256R1())
    subject = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, "test")])
    now = datetime.now(UTC)
    certificate = (
        x509.CertificateBuilder(subject, subject, key.public_key(), x509.random_serial_number())
        .not_valid_before(now - timedelta(days=1))
        .not_valid_after(now + timedelta(days=90))
        .add_extension(x509.SubjectAlternativeName(names), critical=False)
        .sign(key, hashes.SHA256())
    )
    private = key.private_bytes(_PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    return certificate.public_bytes(_PEM) + private


def copy_until_closed(source, target):
    with suppress(OSError):
        while data := source.recv(65536):
            target.sendall(data)
    with suppress(OSError):
        target.shutdown(socket.SHUT_RDWR)


class _ToCaddy(StreamRequestHandler):
    def handle(self):
        asked = self.rfile.readline().split()
        while self.rfile.readline().strip():
            pass
        with suppress(OSError):
            if asked[:1] == [b"CONNECT"] and asked[1].endswith(b".test:443"):
                with socket.create_connection(("127.0.0.1", self.server.caddy_port)) as caddy:
                    self.wfile.write(b"HTTP/1.1 200 OK\r\n\r\n")
                    threading.Thread(
                        target=copy_until_closed, args=(caddy, self.request), daemon=True
                    ).start()
                    copy_until_closed(self.request, caddy)


class Internet(ExitStack):
    """`room` is the control room, which watches those sites. Its `processes` include the gateway."""

    def __init__(self, *watched, wildcard=False):
        super().__init__()
        try:
            self._set_up(watched, wildcard)
        except BaseException:
            self.close()
            raise

    def _set_up(self, watched, wildcard):
        for program in ("caddy", "pebble"):
            assert shutil.which(program), f"These tests need {program} (apt-get install {program})"
        # A socket's path is limited to about 100 characters, which pytest's own folders come near.
        self.folder = Path(self.enter_context(TemporaryDirectory(prefix="net-", dir="/tmp")))
        self.log = self.folder / "log"
        self.https_port, self.http_port, self.tunnel_port = free_port(), free_port(), free_port()
        self.trusted = self.folder / "trusted.pem"
        proxy = self.enter_context(ThreadingTCPServer(("127.0.0.1", 0), _ToCaddy))
        proxy.daemon_threads, proxy.caddy_port = True, self.https_port
        threading.Thread(target=proxy.serve_forever, args=[0.05], daemon=True).start()
        self.callback(proxy.shutdown)
        self._proxy = f"http://127.0.0.1:{proxy.server_address[1]}"

        self.room = self.install("hq", *map(sites.watched_site, watched), header=ROOM_HEADER)
        self.room.environment["WATCHCLOCK_TUNNEL_PORT"] = str(self.tunnel_port)
        self.room.add_people("admin", "supervisor").start(wait=False)
        self._start_pebble()
        self._caddy_folder = shutil.copytree(PROJECT / "deploy/caddy", self.folder / "caddy")
        if wildcard:
            bundle = self_signed(x509.DNSName(f"*.{DOMAIN}"))
            (self._caddy_folder / "certificates/wildcard.pem").write_bytes(bundle)
            self.trusted.write_bytes(self.trusted.read_bytes() + bundle)
        self.start_caddy()
        self.room.wait_until_well()
        self.start_gateway()

    def install(self, name, *parts, **options):
        (self.folder / name).mkdir()
        made = self.enter_context(Installation(self.folder / name, *parts, **options))
        made.data.mkdir()
        made.environment = {key: each for key, each in made.environment.items() if "proxy" not in key.lower()}
        made.environment |= {"https_proxy": self._proxy, "REQUESTS_CA_BUNDLE": str(self.trusted)}
        return made

    def site(self, name, *parts, **keys):
        """One that is joined, with a tunnel. It has yet to be started."""
        site = self.install(name)
        site.lan, site.address = f"http://{LAN}:{site.web_port}", f"https://{name}.{DOMAIN}"
        site.header = f'{sites.HEADER}url = "{site.lan}"\n'
        site.write(*parts, sites.control_room(name, at=ROOM, **{"name": "HQ", "tunnel": True} | keys))
        return site

    def wait_for_tunnel(self, site):
        eventually(lambda: (site.data / "tunnel.json").exists() and self.get(f"{site.address}/here").ok, 60)
        return site

    def session(self):
        session = self.enter_context(requests.Session())
        session.trust_env, session.verify, session.proxies = False, str(self.trusted), {"https": self._proxy}
        return session

    def get(self, url, **options):
        with self.session() as session:
            return session.get(url, **{"timeout": 60} | options)

    def browser(self):
        """It trusts pebble by its key, so that it still refuses any other certificate."""
        return chromium(
            f"--host-resolver-rules=MAP *.test 127.0.0.1:{self.https_port}, MAP {LAN} 127.0.0.1",
            f"--ignore-certificate-errors-spki-list={self._issuers_key}",
            "--no-proxy-server",
        )

    def start_gateway(self):
        self.room.start("gateway", wait=False)
        eventually(lambda: accepts(self.tunnel_port) and (self.room.data / "gateway.json").exists())

    def start_caddy(self):
        (self._caddy_folder / "test.options").write_text(
            f"http_port {self.http_port}\nhttps_port {self.https_port}\ndefault_bind 127.0.0.1\n"
            f"ocsp_stapling off\nskip_install_trust\n"
            f"cert_issuer acme {{\ndir {self._pebble}/dir\ntrusted_roots {self.folder}/pebble.pem\n}}\n"
        )
        settings = {
            "WATCHCLOCK_SOCKETS": str(self.room.data / "tunnels"),
            "WATCHCLOCK_INGEST": f"127.0.0.1:{self.room.ingest_port}",
            "WATCHCLOCK_NAMES_PORT": str(free_port()),
            "HOME": str(self.folder),
        }
        adapted = self._run(["caddy", "adapt"], settings, cwd=self._caddy_folder, stdout=subprocess.PIPE)
        policies = json.loads(adapted.communicate()[0])["apps"]["tls"]["automation"]["policies"]
        issuers = {each["ca"] for policy in policies for each in policy["issuers"]}
        assert issuers == {f"{self._pebble}/dir"}, "Caddy would ask a public authority"
        self.caddy = self._run(["caddy", "run"], settings, cwd=self._caddy_folder)
        eventually(lambda: accepts(self.https_port))

    def _start_pebble(self):
        """It really checks each name, which a DNS server of its own points at Caddy."""
        dns, port, management = (f"127.0.0.1:{free_port()}" for _ in range(3))
        unused = [f"-{each}=" for each in ("http01", "https01", "tlsalpn01", "defaultIPv6")]
        self._run(["pebble-challtestsrv", f"-dns01={dns}", f"-management=127.0.0.1:{free_port()}", *unused])
        own = self.folder / "pebble.pem"
        own.write_bytes(self_signed(x509.IPAddress(ip_address("127.0.0.1"))))
        settings = {"listenAddress": port, "managementListenAddress": management}
        settings |= {"certificate": str(own), "privateKey": str(own)}
        settings |= {"httpPort": self.http_port, "tlsPort": self.https_port}
        (self.folder / "pebble.json").write_text(json.dumps({"pebble": settings}))
        quick = {"PEBBLE_VA_NOSLEEP": "1", "PEBBLE_WFE_NONCEREJECT": "0"}
        self._run(["pebble", f"-config={self.folder}/pebble.json", f"-dnsserver={dns}"], quick)
        self._pebble = f"https://{port}"

        def fetch(what):
            return eventually(lambda: requests.get(f"https://{management}/{what}/0", verify=own).content, 60)

        self.trusted.write_bytes(fetch("roots"))
        key = x509.load_pem_x509_certificate(fetch("intermediates")).public_key()
        as_der = key.public_bytes(serialization.Encoding.DER, serialization.PublicFormat.SubjectPublicKeyInfo)
        self._issuers_key = base64.b64encode(hashlib.sha256(as_der).digest()).decode()

    def _run(self, command, settings=None, **options):
        with self.log.open("a") as log:
            environment = {"PATH": os.environ["PATH"]} | (settings or {})
            process = subprocess.Popen(command, env=environment, **{"stdout": log, "stderr": log} | options)
        self.callback(process.wait)
        self.callback(process.kill)
        return process
