"""Choosing a language, and the words that browsers say by themselves."""

from watchclock_web.core.feature import Feature

from .pages import choice

FEATURE = Feature(__file__, pages=[choice])
