"""Writing a test set from documents, and checking each case that was written."""
