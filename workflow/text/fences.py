"""Models like to wrap JSON in a Markdown code fence."""


def unfenced(text: str) -> str:
    """What is inside the fence, or the text itself if it has none."""
    if not (text.startswith("```") and text.endswith("```") and len(text) > 6):
        return text
    return text[3:-3].removeprefix("json").removeprefix("JSON").strip()


def without_fence_lines(text: str) -> str:
    """For a table copied from a chat. The lines keep their numbers."""
    inside = text.rstrip()
    if inside.startswith("```") and inside.endswith("\n```"):
        return inside[inside.index("\n") : -3]
    return text
