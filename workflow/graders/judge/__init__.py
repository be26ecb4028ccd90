"""A chat model as the judge: make requests, have any route answer them, and apply the judgments.

`cases.py` and `pairs.py` make the requests and apply the judgments. `packs.py` writes prompts, `replies.py` reads what
comes back, and `asking.py` takes them through the cache and one of the `routes.py`.
"""
