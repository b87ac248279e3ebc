"""Forms for the site file: what each asks, and how what was typed becomes an edit."""
