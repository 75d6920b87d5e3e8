"""From bytes to sheets of text, with one module for each format."""
