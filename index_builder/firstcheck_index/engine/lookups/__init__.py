"""The tables that are built from a version's events."""
