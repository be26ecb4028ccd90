"""What a suite is, and how it is read and validated. Whatever answers may import nothing from here."""
