"""Which column has which role, and how much of it was understood."""
