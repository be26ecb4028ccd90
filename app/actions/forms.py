"""Forms whose fields only need to be remembered."""

from app import events
from app.context import Context
from app.opening import current_key


async def remember(app: Context, action: events.Remember) -> None:
    """Stores the control that changed."""
    name, _, suite = action.form.partition(" ")
    form = f"{name} {current_key(app.state, suite)}" if suite else name
    async with app.change("the typing", f"{form}/{action.name}"):
        await app.records.remember(form, {action.name: action.value} if action.name else action.fields)
