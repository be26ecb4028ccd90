"""Paragraphs compared by what they say: a reference's points, an answer's claims, and the evidence for each."""
