"""The report's arithmetic, and what of the site's record the client may read."""
