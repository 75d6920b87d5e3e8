"""Funding events: reading them from files, holding them, and splitting them in time."""
