"""The patrol report as words, as CSV and as a PDF. Import `pdf` only when one is wanted: it is heavy."""
