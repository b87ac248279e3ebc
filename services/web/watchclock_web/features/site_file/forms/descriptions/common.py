"""What several forms ask alike."""

from collections.abc import Callable

from watchclock_shared.site.model import Site
from watchclock_shared.vocabulary import KINDS
from watchclock_web.features.site_file.forms.form import Field
from watchclock_web.features.site_file.forms.widgets import Options, Text

SEVERITIES = {"critical": "Critical", "warning": "Warning", "info": "Information"}
EVENT_KINDS = {kind: kind.replace("_", " ").capitalize() for kind in sorted(KINDS - {"heartbeat"})}


def name_field(help: str) -> Field:
    return Field("name", "Name", help, Text(is_prose=True), required="Give it a name.")


def devices_or(nothing: str) -> Callable[[Site], Options]:
    return lambda site: {"": nothing} | {device.id: device.label for device in site.devices}
