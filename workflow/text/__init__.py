"""Text as the engine compares it. Nothing here knows about suites or runs."""
