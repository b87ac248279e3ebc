"""What every page and endpoint stands on: who is calling, the API's frame, live pages and base templates."""
