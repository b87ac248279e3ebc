"""Everything that happened, as one timeline."""
