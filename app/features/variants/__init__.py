"""Trying variants of whoever answers, and showing them side by side."""
