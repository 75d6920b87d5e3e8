"""Round sizes. An amount's text is a number and its currency, such as "1500000 EUR"."""
