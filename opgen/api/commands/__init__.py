"""One module for each command, with all that it does apart from printing."""
