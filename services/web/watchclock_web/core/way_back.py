"""Where a form leads once it is done."""

import re

from flask import request

# One slash, then printable ASCII with no backslash. Browsers take "//host" and "/\host" for another site.
_PATH_ON_THIS_SITE = re.compile(r"/(\w[!-\[\]-~]*)?", re.ASCII)


def local_path(parameter: str) -> str | None:
    """That parameter of the request, unless it could lead to another site."""
    wanted = request.values.get(parameter, "")
    return wanted if _PATH_ON_THIS_SITE.fullmatch(wanted) else None
