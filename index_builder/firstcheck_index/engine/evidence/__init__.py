"""What an answer says besides its ranking, from real counts."""
