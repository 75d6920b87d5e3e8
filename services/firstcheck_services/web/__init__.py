"""The scorer over HTTP, and its web page."""
