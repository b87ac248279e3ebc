"""Takes records in order, keeps the ledger and its time, and tells of alerts. It names no feature."""
