"""The project's speed and memory. `make bench` runs these; no test times anything."""
