"""One module for each kind of source, each giving sheets."""
