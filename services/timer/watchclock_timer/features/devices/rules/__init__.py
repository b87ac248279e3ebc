"""When a device is silent, when its clock is wrong, and what is remembered of it."""
