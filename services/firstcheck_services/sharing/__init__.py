"""One read-only copy of an index version, which every worker maps."""
