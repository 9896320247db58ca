"""Measurements, each a script that ends with one line of JSON. docs/benchmarks.md has the method."""
