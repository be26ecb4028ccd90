"""The frozen run: how one is made, sealed with its digest, stored and read again."""
