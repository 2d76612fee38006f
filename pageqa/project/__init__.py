"""Making a project from the installed code, and bringing one up to date."""
