"""The one home of "does this text say that". Text goes in and a decision comes out; no suite or run is known here."""
