"""Models like to wrap JSON in a Markdown code fence."""


def unfenced(text: str) -> str:
    if not (text.startswith("```") and text.endswith("```") and len(text) > 6):
        return text
    return text[3:-3].removeprefix("json").removeprefix("JSON").strip()
