"""Words and HTML for people, shared by messages, reports and the page."""
