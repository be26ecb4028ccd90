"""What a suite is, and how it is read and validated. `task` is all that a candidate may import from here."""
