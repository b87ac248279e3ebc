"""The guard's page, on his phone."""
