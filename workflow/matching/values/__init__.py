"""The one reader of values in text: numbers, amounts, dates, times and versions. Every check compares through it."""
