"""The wall screen, the API and the metrics."""

import sys

# Flask-WTF would load Babel for forms that we do not use, which an English site must not pay for.
sys.modules.setdefault("flask_wtf.i18n", None)  # type: ignore[arg-type]
