"""Whatever answers tasks. Every candidate yields the same kind of trace, and none can reach an expectation."""
