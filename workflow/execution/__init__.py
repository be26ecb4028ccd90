"""The one way to make a run. The command, the API and the page only build the arguments of `execute`."""
