"""Importing checkpoints from a spreadsheet, and exporting them to one."""
