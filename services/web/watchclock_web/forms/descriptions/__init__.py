"""Every table of the site file, as a form. A new key of the model needs a `Field` in its table's form."""

from .alarm import ALARM
from .checkpoint import CHECKPOINT
from .destinations import NOTIFY, REPORT
from .device import DEVICE
from .programs import KEY, WATCHER
from .route import ROUTE
from .site import SITE

FORMS = {form.table: form for form in (SITE, CHECKPOINT, ROUTE, DEVICE, NOTIFY, REPORT, ALARM, WATCHER, KEY)}
