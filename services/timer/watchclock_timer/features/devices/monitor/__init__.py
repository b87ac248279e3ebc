"""One monitor for each way in which a device can let us down, and one that counts its sources."""
