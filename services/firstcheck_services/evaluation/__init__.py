"""EvaluationService, live replay and the report."""
