"""One module for each subcommand of `facegender`, imported only when it is called."""
