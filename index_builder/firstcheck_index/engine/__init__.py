"""From a question to a plain answer. Serving and every replay rank through it."""
