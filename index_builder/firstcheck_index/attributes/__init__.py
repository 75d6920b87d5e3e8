"""What a startup is, as data. `definitions.py` lists the attributes, and other code loops."""
