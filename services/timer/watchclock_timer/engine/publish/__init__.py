"""What the timer says on the bus without being asked."""
