"""Editing the site file, and importing checkpoints from spreadsheets. Only web and the command need it."""
