"""Forms whose fields only need to be remembered."""

from app import events
from app.context import Context


async def remember(app: Context, action: events.Remember) -> None:
    """Stores the form, or the one control if it is in none."""
    await app.records.remember(action.form, action.fields or {action.name: action.value})
