"""The guided start: its steps, and what each makes of its answers. pages/first_run.py has the views."""
