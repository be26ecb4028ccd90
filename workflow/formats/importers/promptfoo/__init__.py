"""promptfoo's configuration, tests, assertions and results."""
