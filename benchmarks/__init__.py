"""Run each from the root with `python -m benchmarks.NAME`; docs/benchmarks.md has the results."""
