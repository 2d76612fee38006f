"""One module for each job of the `pageqa` command."""
