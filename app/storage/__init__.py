"""What the browser stores: bytes by key, frozen runs, and the steps of Undo."""
