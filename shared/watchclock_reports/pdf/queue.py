"""Makes PDFs one at a time, on threads of their own.

One at a time, because each takes a whole core and much memory from the computer that judges the patrols.
On their own threads, because a PDF that waited in a service's small pool would hold up check-ins and
sign-ins.
"""

import threading
from concurrent.futures import Future
from functools import partial

from watchclock_reports.asking import Ask
from watchclock_shared.errors import Refusal
from watchclock_shared.features.reports.messages import Report
from watchclock_shared.runtime.jobs import fulfil

from .render import render_pdf

MOST_ORDERS = 4  # the one being made, and those that wait for it

_places = threading.BoundedSemaphore(MOST_ORDERS)
_turn = threading.Lock()


def order_pdf(report: Report, ask: Ask | None = None) -> Future[bytes]:
    """Returns at once. The future ends with the PDF, or with a `Refusal` that says why there is none.

    `ask` is called on another thread, for the photographs.
    """
    if not _places.acquire(blocking=False):
        raise Refusal(f"{MOST_ORDERS} other PDFs are being made; try again in a minute", 503)
    pdf: Future[bytes] = Future()
    render = partial(_render_in_turn, report, ask)
    # Python waits for an executor's threads at exit, so a service could not stop until every PDF was done.
    try:
        threading.Thread(target=fulfil, args=(pdf, render), name="pdf", daemon=True).start()
    except RuntimeError:
        _places.release()
        raise Refusal("The computer is too short of memory for a PDF; try again in a minute", 503) from None
    return pdf


def _render_in_turn(report: Report, ask: Ask | None) -> bytes:
    try:
        with _turn:
            return render_pdf(report, ask)
    finally:
        _places.release()
