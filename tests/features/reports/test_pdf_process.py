"""How a PDF is made: in another process, one at a time, and with a clear end when it fails."""

import subprocess
import sys
import threading
from unittest import mock

import pytest

from tests.support.made_up_reports import report
from watchclock_reports.pdf import render
from watchclock_reports.pdf import render as queue
from watchclock_shared.errors import Refusal

PATIENCE_SECONDS = 60


@pytest.fixture
def typesetter(tmp_path, monkeypatch):
    """A script that runs in place of the real one."""
    script = tmp_path / "typeset.py"
    monkeypatch.setattr(render, "TYPESETTER", script)
    return script


def test_whoever_orders_a_pdf_never_loads_typst():
    code = """
import sys
from tests.support.made_up_reports import report
from watchclock_reports.pdf.render import order_pdf
assert order_pdf(report()).result().startswith(b"%PDF")
print("typst" in sys.modules)
"""
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "False"


def test_a_pdf_needs_no_home_and_leaves_no_file(tmp_path, monkeypatch):
    monkeypatch.delenv("HOME", raising=False)
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    monkeypatch.chdir(tmp_path)
    assert render.render_pdf(report()).startswith(b"%PDF")
    assert list(tmp_path.iterdir()) == []


def test_a_pdf_that_never_ends_is_refused(typesetter, monkeypatch):
    typesetter.write_text("import signal; signal.pause()")
    monkeypatch.setattr(render, "TIME_LIMIT_SECONDS", 0.1)
    with pytest.raises(Refusal, match="choose a shorter period") as refused:
        render.render_pdf(report())
    assert refused.value.status == 503


def test_a_failure_is_refused_and_its_cause_is_logged(typesetter, caplog):
    typesetter.write_text("raise SystemExit('out of ink')")
    with pytest.raises(Refusal, match="could not be made"):
        render.render_pdf(report())
    assert "out of ink" in caplog.text


def test_failures_do_not_use_up_the_queue(typesetter):
    typesetter.write_text("raise SystemExit(1)")
    for _ in range(queue.MOST_ORDERS + 1):
        pdf = queue.order_pdf(report())
        assert "could not be made" in str(pdf.exception(PATIENCE_SECONDS))


def test_threads_that_cannot_start_do_not_use_up_the_queue():
    with mock.patch.object(threading.Thread, "start", side_effect=RuntimeError("can't start new thread")):
        for _ in range(queue.MOST_ORDERS + 1):
            with pytest.raises(Refusal, match="short of memory"):
                queue.order_pdf(report())


def test_a_few_orders_wait_their_turn_and_more_are_refused(monkeypatch):
    may_finish = threading.Event()
    printer = threading.Lock()

    def render_when_allowed(ordered, ask):
        assert printer.acquire(blocking=False), "two PDFs were made at once"
        may_finish.wait(PATIENCE_SECONDS)
        printer.release()
        return ordered.site.encode()

    monkeypatch.setattr(queue, "render_pdf", render_when_allowed)
    orders = [queue.order_pdf(report(site=site)) for site in "abcd"]
    with pytest.raises(Refusal, match="try again in a minute"):
        queue.order_pdf(report())
    may_finish.set()
    assert [pdf.result(PATIENCE_SECONDS) for pdf in orders] == [b"a", b"b", b"c", b"d"]
    assert queue.order_pdf(report(site="e")).result(PATIENCE_SECONDS) == b"e"
