"""Whether an answer declines: the rules in `stance.py`, and the phrases in `wordings.py`."""
