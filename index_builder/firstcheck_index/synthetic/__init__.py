"""Invented markets, for the demo, the tests and the benchmarks."""
