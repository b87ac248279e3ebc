"""The occurrence book, in which guards write down what happened. Any page can open its dialog."""

from watchclock_web.core.feature import Feature

from .api import api
from .pages import book

FEATURE = Feature(__file__, api=api, pages=[book], in_head="book_head.html", in_body="book_dialog.html")
