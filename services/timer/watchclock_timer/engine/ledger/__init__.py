"""The ledger, the base of every store, and the stores that the engine itself needs."""
