"""`pageqa serve`: answers over HTTP, and a page to try them."""
