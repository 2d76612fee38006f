"""Why DREM and DREM-HGN rank as they do, and how far that can be believed."""
