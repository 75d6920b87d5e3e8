"""A startup's words in an index's terms, and the startups that a temporal split asks about."""
