"""The editor's fields, and what has been typed into them."""
