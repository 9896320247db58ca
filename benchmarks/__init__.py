"""Scripts that each end with one line of JSON. docs/benchmarks.md has the method."""
