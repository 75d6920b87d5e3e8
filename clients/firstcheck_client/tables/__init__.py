"""Shortlists as tables, and tables of startups."""
