"""ScorerService: answers from the served index."""
