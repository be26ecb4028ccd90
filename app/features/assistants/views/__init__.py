"""One form for each kind of assistant."""
