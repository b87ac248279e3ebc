"""The people who have accounts, and the badges that name them."""
