"""Importing checkpoints from a spreadsheet, and exporting them to one."""

LARGEST_FILE = 2 * 2**20
