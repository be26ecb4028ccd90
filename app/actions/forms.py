"""Forms whose fields only need to be remembered."""

from app.controller import App
from app.host import Event


async def remember(app: App, event: Event) -> None:
    await app.records.remember(event.arg, event.fields or {event.name: event.value})
