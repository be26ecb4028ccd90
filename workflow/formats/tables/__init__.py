"""CSV, workbooks, JSON, YAML and Markdown, each read into a `Table`. Start at `reading.py`."""
