"""Suite: the open suite's files, cases and documents."""
