"""Choosing blend's weights from its own past."""
