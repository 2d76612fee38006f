"""In a project, `python -m pageqa` runs the project's own copy of the code."""

from pageqa.cli import app

app(prog_name="pageqa")
