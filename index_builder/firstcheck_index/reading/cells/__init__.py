"""What the text of a cell says: names, lists and dates."""
