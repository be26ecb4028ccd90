"""Documents written for people, split into passages along their headings and paragraphs."""

PROSE_SUFFIXES = (
    ".md", ".markdown", ".mdx", ".txt", ".text", ".rst", ".html", ".htm", ".docx", ".pdf",
    ".doc", ".rtf", ".odt", ".pages",
)  # fmt: skip
