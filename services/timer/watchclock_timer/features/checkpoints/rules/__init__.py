"""What a visit is, where the gaps are, what we could see of them, and when an alert opens and ends."""
