"""The key of `[site]` that says what a scan must come with."""

from watchclock_shared.site.tables import Table


class ScanKeys(Table):
    photo_required: bool = False
    """Whether a scan counts only with a photograph of the label."""
