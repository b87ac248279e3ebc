"""The start of a request, fit to show on the Setup page.

The request may be unreadable or cut short, so this works on its text, and no pattern needs a closing mark.
"""

import re
from collections.abc import Iterable
from urllib.parse import unquote

from watchclock_shared.errors import Refusal

from .body import inflate
from .documents import decode
from .model import Request

_LONGEST = 1500
_LONGEST_QUERY = 500
_SCANNED = 2 * 2**20  # enough to get past a picture to the fields behind it
_SEARCHED = 4 * _LONGEST  # bounds the patterns below that are not linear
_HIDDEN = "[hidden]"
_BINARY = re.compile(r"(?:\udcff\udcd8|\udc89PNG|GIF8[79]a|[\x00-\x08\x0e-\x1f]).*?(?=\r?\n--|\Z)", re.DOTALL)
_BASE64 = re.compile(r"(?<![\w+/\\%-])[\w+/\\%-]{72}[\w+/\\%\r\n-]*?(?=\r?\n--|[^\w+/\\%\r\n-]|\Z)", re.ASCII)
_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")
_NAME = (
    r"(?:pass|pwd|psw|token|secret|credential|auth|signature|cookie|mediaurl"
    r"|(?:api|app|access|private)[_-]?key)[\w.-]{0,40}"
)
_VALUE = "|".join(
    (
        r'"(?:[^"\\]|\\.)*"?',
        r"'[^']*'?",
        r'\\".*?(?:(?<!\\)\\"|\Z)',  # JSON inside a JSON string
        r"[\[{][^\[\]{}\"]*[\]}]",
        r"[\[{].*",  # where a structure ends cannot be told without parsing it
    )
)
# Each keeps its first group and hides the rest.
_SECRETS = [
    re.compile(pattern, re.IGNORECASE | re.DOTALL)
    for pattern in (
        rf"(<(?:[\w.-]{{0,40}}:)?([\w.-]{{0,40}}{_NAME})(?:\s[^<>]*)?(?<!/)>).*?(?=</(?:[\w.-]+:)?\2|\Z)",
        rf'(name="?[\w.-]{{0,40}}{_NAME}"?(?:[^\n]*\n)+?\r?\n).*?(?=\r?\n--|\Z)',
        rf"({_NAME}\\?[\"']?\s*:\s*)(?:{_VALUE}|[^,}}\r\n]*)",
        rf"({_NAME}\]?\s*=\s*)(?:\"[^\"]*\"?(?=[\s/>]|\Z)|[^&\r\n]*)",
        r"(:\\?/\\?/)(?:[^\s\"<>/:]*:[^\s\"<>]*\Z|[^\s\"<>]{0,300}(?=@))",
    )
]


def excerpt(request: Request, secrets: Iterable[str]) -> str:
    tokens = sorted(filter(None, secrets), key=len, reverse=True)
    try:
        body = inflate(request.body)
    except Refusal:
        body = b"[over 16 MiB]"
    query = _cut(_censor(request.query, tokens), _LONGEST_QUERY)
    lines = (f"?{query}" if query else "", _censor(body, tokens))
    return _cut("\n".join(filter(None, lines)), _LONGEST)


def hide_secrets(words: str, secrets: Iterable[str]) -> str:
    for secret in sorted(filter(None, secrets), key=len, reverse=True):
        words = words.replace(secret, _HIDDEN)
    return words


def _censor(content: bytes, tokens: list[str]) -> str:
    shown = _BINARY.sub("[binary]", decode(content[:_SCANNED]))
    shown = _hide(_BASE64.sub("[base64]", shown)[:_SEARCHED], tokens)
    # Secrets are hidden twice. Before unescaping, since a %26 in a password would become an & and seem
    # to end it early. And after, since unescaping may reveal a field that no pattern could see.
    if "%" in shown:
        shown = _hide(unquote(shown), tokens)
    return _UNPRINTABLE.sub("\ufffd", shown.replace("\r\n", "\n"))


def _hide(shown: str, tokens: list[str]) -> str:
    for pattern in _SECRETS:
        shown = pattern.sub(rf"\1{_HIDDEN}", shown)
    for token in tokens:
        shown = shown.replace(token, _HIDDEN)
    for token in tokens:
        # The text may have been cut in the middle of a token, and its start must not show either.
        start = shown.rfind(token[:4], -len(token))
        if start >= 0 and token.startswith(shown[start:]):
            shown = shown[:start] + _HIDDEN
    return shown


def _cut(shown: str, longest: int) -> str:
    return shown if len(shown) <= longest else shown[: longest - 1] + "…"
