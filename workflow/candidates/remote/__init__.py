"""An assistant that is reached by a URL or a command. Only the user names one: no suite, run or link can."""
