"""Where the page runs: in a browser, or once at build time to draw the first screen."""
