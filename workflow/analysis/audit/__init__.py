"""Tests the test: finds the wrong answers that a suite's checks would pass."""
