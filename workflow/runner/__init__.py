"""Makes a run. The command, the API and the page only build the arguments of `execute`."""
