"""The `firstcheck` command."""
