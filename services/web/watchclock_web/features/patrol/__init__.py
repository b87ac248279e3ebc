"""The guard's page, on his phone."""

from watchclock_web.core.feature import Feature, Link

from .pages import patrol

FEATURE = Feature(
    __file__,
    pages=[patrol],
    link=Link(
        "/patrol", "Patrol", "guard", 2, lambda site, caller: site.uses_phones and not caller.is_shared
    ),
)
