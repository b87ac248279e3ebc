"""Reports that send themselves. The timer says which is due, and this makes it, sends it and says so."""

from watchclock_notifier.feature import Feature

from .mailer import PACES, Mailer

FEATURE = Feature(worker=Mailer, entries=[PACES])
