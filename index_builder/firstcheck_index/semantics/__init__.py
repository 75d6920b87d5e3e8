"""Reading a pitch by what it means, with a sentence encoder beside its words."""
