"""Turns events and pings into visits, and keeps lapses and alerts true to them."""
