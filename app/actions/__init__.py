"""The handlers of `app.events`. Each is `async def name(app, action)`, and its module loads when first used."""
