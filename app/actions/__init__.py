"""What events do. An action is `async def name(app, event)`, and its module is imported when it is first used."""
