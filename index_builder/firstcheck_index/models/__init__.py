"""Models: each is a function from events to rows."""
