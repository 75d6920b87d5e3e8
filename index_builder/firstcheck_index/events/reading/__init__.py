"""Reading funding files as people export them. `reader.read_events` is the way in."""
