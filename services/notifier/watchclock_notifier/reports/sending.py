"""Sends one PDF through Apprise. Of a report's URL, only its recipient leaves this module."""

from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from watchclock_notifier import sender
from watchclock_notifier.rules.push_text import Push
from watchclock_notifier.rules.report_text import one_line
from watchclock_notifier.sending.plugins import is_mail, plugin_for
from watchclock_shared.features.alerts.messages import PushResult
from watchclock_shared.features.sent_reports.site import ScheduledReport

TIMEOUT_SECONDS = 120  # a month of photographs, on a slow line
TEST_TIMEOUT_SECONDS = 25  # someone is waiting on a page


@dataclass(frozen=True, slots=True)
class Mail:
    title: str
    text: str
    file_name: str
    pdf: bytes


def send_mail(report: ScheduledReport, mail: Mail, timeout: float) -> PushResult:
    if mistake := sender.url_mistake(report):
        return PushResult(mistake)
    push = Push(title=one_line(mail.title), body=mail.text, priority="info")
    with TemporaryDirectory() as folder:
        file = Path(folder, mail.file_name)
        file.write_bytes(mail.pdf)
        return sender.send_with_file(report, push, file, timeout)


def recipient_of(report: ScheduledReport) -> str:
    """A mail's address, or else the service's name, since a topic or a chat's id can be the secret."""
    plugin = plugin_for(report)
    if plugin is None:
        return report.label
    if is_mail(plugin):
        return ", ".join(address for _, address in plugin.targets)
    return str(plugin.service_name)
