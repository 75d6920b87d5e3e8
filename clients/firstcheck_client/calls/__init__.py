"""From a method's keywords to a request on a channel."""
