"""Whether an answer states a short reference. Start at `compare.py`."""
