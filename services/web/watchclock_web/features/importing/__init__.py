"""Importing checkpoints from a spreadsheet, and exporting them to one."""

from watchclock_web.core.feature import Feature

from .pages import importing

FEATURE = Feature(__file__, pages=[importing])
