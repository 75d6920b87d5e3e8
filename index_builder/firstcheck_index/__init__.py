"""From funding records to a stored index of rows, and the scoring of those rows."""
