"""Tells the targets that ask for it when a round opens."""

from watchclock_notifier.feature import Feature

from .prompter import PROMPTED, Prompter

FEATURE = Feature(worker=Prompter, entries=[PROMPTED])
