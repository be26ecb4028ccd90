"""Several variants of an assistant on the same cases: how each did, and which to choose."""
