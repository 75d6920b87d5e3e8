"""Processes: what they serve, their workers, their timers and their end."""
