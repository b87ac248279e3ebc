"""Which rounds a route asks for, which visits they count, their verdicts and their alert."""
