"""Decides who hears what and when, and delivers it."""
