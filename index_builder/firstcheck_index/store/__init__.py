"""Index versions in Redis."""
