"""Where pushes or reports go, asked without Apprise's syntax. `push_field` in form_fields.html draws it."""

import re
from urllib.parse import quote, urlencode, urlsplit

from watchclock_shared.site.tables import new_token

from .typed import Mistyped, Typed

_MAIL_ADDRESS = re.compile(r"[^@\s,;<>]+@[^@\s,;<>]+")
_HOST = re.compile(r"[\w.-]+|\[[0-9a-fA-F:]+\]")
_USUAL_PORTS = {"starttls": 587, "ssl": 465, "none": 25}


def blank_push(name: str, service: str = "ntfy") -> Typed:
    """The topic is random, since on a public server anyone who guesses it can read the pushes."""
    return Typed(
        {
            f"{name}.service": service,
            f"{name}.ntfy_server": "https://ntfy.sh",
            f"{name}.topic": f"watchclock-{new_token()}",
            f"{name}.security": "starttls",
        }
    )


def read_push(name: str, typed: Typed) -> str:
    """An Apprise URL. It may raise `Mistyped`."""
    parts = {key.removeprefix(f"{name}."): value for key, value in typed.items() if key.startswith(name)}
    password = parts.get("password", "")  # its outer spaces may be meant
    parts = {key: value.strip() for key, value in parts.items()}
    match parts.get("service"):
        case "ntfy":
            return _ntfy_url(parts.get("ntfy_server", ""), parts.get("topic", ""))
        case "mail":
            return _mail_url(parts, password)
    if not parts.get("address"):
        raise Mistyped("Paste the service's Apprise URL.")
    return parts["address"]


def _ntfy_url(server: str, topic: str) -> str:
    wrong_server = Mistyped("Give the ntfy server's web address, like https://ntfy.sh.")
    try:
        parts = urlsplit(server if "://" in server else f"https://{server}")
    except ValueError:
        raise wrong_server from None
    if parts.scheme not in ("http", "https") or not parts.hostname or " " in server:
        raise wrong_server
    if parts.path.strip("/") or parts.query:
        raise Mistyped("Give the ntfy server's address with nothing after its name. The topic goes below it.")
    if not re.fullmatch(r"[A-Za-z0-9_-]{1,64}", topic):
        raise Mistyped("A topic is up to 64 letters, digits and hyphens, with no spaces.")
    return f"{'ntfys' if parts.scheme == 'https' else 'ntfy'}://{parts.netloc}/{topic}"


def _mail_url(parts: dict[str, str], password: str) -> str:
    server = parts.get("mail_server", "")
    user = parts.get("user", "")
    recipient = parts.get("to", "")
    sender = parts.get("from") or user
    security = parts.get("security", "")
    if security not in _USUAL_PORTS:
        raise Mistyped("Choose how the mail server is secured.")
    port = parts.get("port") or str(_USUAL_PORTS[security])
    if not _MAIL_ADDRESS.fullmatch(recipient):
        raise Mistyped("Give one address to send to, like name@example.com. Add another entry for a second.")
    if not _HOST.fullmatch(server):
        raise Mistyped("Give the mail server's name alone, like smtp.example.com.")
    if not re.fullmatch(r"[0-9]{1,5}", port) or not 0 < int(port) < 65536:
        raise Mistyped("The port is a number from 1 to 65535.")
    if bool(user) != bool(password):
        raise Mistyped("Give both the user and the password, or neither if the server needs no login.")
    if not _MAIL_ADDRESS.fullmatch(sender):
        raise Mistyped("Give the address that the mail is sent from, like watchclock@example.com.")
    # Apprise decodes the query twice, which would spoil a password with a % in it. It decodes a login once.
    login = f"{quote(user, safe='')}:{quote(password, safe='')}@" if user else ""
    # Without `smtp`, Apprise puts its own idea of the server in place of one whose domain it knows.
    options = {"smtp": server, "from": sender, "to": recipient}
    if security == "none":
        return f"mailto://{login}{server}:{port}?{urlencode(options)}"
    # Port 465 speaks only TLS, so STARTTLS there would wait for ever.
    options["mode"] = "ssl" if int(port) == 465 else security
    return f"mailtos://{login}{server}:{port}?{urlencode(options)}"
