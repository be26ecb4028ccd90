"""Files as people have them, turned into rows and passages. Readers take bytes and never change a file."""
