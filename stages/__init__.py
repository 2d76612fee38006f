"""One entry point per DVC stage: load params, call the library, write outputs."""
