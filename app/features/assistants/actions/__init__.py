"""Each call to an assistant starts here, with a button that the user pressed."""
