"""From a pitch to weighted tags: those of similar companies, and those that it names or implies."""
