"""The forms for a case, a document and the settings of a suite."""
