"""Which column of a table is which field, and the typed values in its cells."""
