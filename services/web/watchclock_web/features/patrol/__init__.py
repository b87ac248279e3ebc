"""The guard's page, on his phone."""

from watchclock_shared.text.language import later
from watchclock_web.core.feature import Feature, Link

from .pages import patrol
from .wifi_panic import wifi_panic

FEATURE = Feature(
    __file__,
    pages=[patrol, wifi_panic],
    link=Link(
        "/patrol", later("Patrol"), "guard", 2, lambda site, caller: site.uses_phones and not caller.is_shared
    ),
)
