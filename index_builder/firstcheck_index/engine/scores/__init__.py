"""Rows in memory, and finding the best of their sum."""
