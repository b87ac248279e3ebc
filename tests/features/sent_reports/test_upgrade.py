"""Days that release 0.2.0 stored are sealed at the upgrade, and what it still owed the client is sent."""

import os
import subprocess
import sys

from click.testing import CliRunner

from tests.support.mailbox import body_of
from tests.support.releases import RELEASES, python_path_of
from tests.support.sending_reports import BOX, POINT, at, off_until
from tests.support.sites import HEADER
from watchclock.main import watchclock
from watchclock_shared.features.seals.messages import AskSeals

# It mails the first day, and releases that day's entry only afterwards.
TWO_DAYS = """
import sys
from pathlib import Path
from watchclock.simulation.rehearsal import Rehearsal
from watchclock_shared.messages.book import ReleaseEntry, WriteEntry
from watchclock_shared.messages.sent_reports import *
from watchclock_shared.site.load import load_site

folder, midnight, HOUR = Path(sys.argv[1]), int(sys.argv[2]), 3_600_000
it = Rehearsal(load_site(folder / "old.toml"), folder, midnight + 10 * HOUR)
signed = {"author": "Sam", "role": "admin"}
it.ask(WriteEntry(id="1", key="1", text="The gate is broken", **signed))
it.pulse(midnight + 25 * HOUR)
day = {"id": "first", "report": "client", "start": midnight, "end": midnight + 24 * HOUR}
draft = ReportDraft(**day, title="", summary="", file_name="a.pdf", pdf_base64="")
it.ask(KeepReportDraft(draft, id="2", **signed))
it.ask(RecordSentReports([ReportReceipt(**day, name="", sent_at=it.time.now, to="")], id="3", **signed))
it.pulse(midnight + 30 * HOUR)
it.ask(ReleaseEntry(1, id="4", **signed))
it.close()
"""


def test_history_is_sealed_and_a_late_release_is_still_sent(
    begin, report, mailbox, tmp_path, tmp_path_factory
):
    (tmp_path / "old.toml").write_text(HEADER + BOX + POINT + report("day"))
    released = {"PYTHONPATH": python_path_of(RELEASES["0011"], tmp_path_factory.mktemp("release"))}
    script = [sys.executable, "-c", TWO_DAYS, tmp_path, str(at("03-10T00:00"))]
    subprocess.run(script, env=os.environ | released, cwd=tmp_path, check=True)

    it = begin(report("day"), start="03-11T07:00")
    off_until(it, "03-12T09:00")
    assert [seal.kind for seal in it.ask(AskSeals()).items] == ["upgrade", "day"]
    [mail] = mailbox.mails
    assert "“The gate is broken”. Released by Sam." in body_of(mail)
    verified = CliRunner().invoke(watchclock, ["verify", "--data", str(tmp_path)])
    assert verified.exit_code == 0
    assert "was sealed only at the upgrade" in verified.output
