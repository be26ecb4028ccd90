"""How each library and service reports what its assistant did. Each module converts one dialect into a `Record`.

A module has any of `read_message`, `read_reply` and `read_stream`. Each says whether the thing was its own, and is
listed in `conversations.py`, `replies.py` or `streams.py`. What no dialect claims is guessed at there.
"""
