"""The site file, for commands that edit it."""

from watchclock.options import Options
from watchclock_shared.site.versions import SiteVersions
from watchclock_siteedit.editing import SiteFile


def site_file_of(options: Options) -> SiteFile:
    """These commands change no target, so the targets' urls are not checked again."""
    return SiteFile(options.config, lambda targets: [None] * len(targets), SiteVersions(options.data))
