"""A run for other readers: a terminal, a spreadsheet, a CI server and a manager."""
