"""The patrol report, which is written for the client."""
