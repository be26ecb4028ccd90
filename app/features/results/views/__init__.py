"""Start at `main.py`."""
