"""The wall screen, the API and the metrics."""
