"""Replaying later deals to measure a model."""
