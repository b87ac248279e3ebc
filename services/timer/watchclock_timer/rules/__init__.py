"""The rules, as plain functions of facts and a `now` that is handed in."""
