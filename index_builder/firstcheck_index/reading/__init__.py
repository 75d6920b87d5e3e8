"""From files to events. `reader` says how the parts fit together."""
