"""`python -m pageqa`."""

from pageqa.cli import app

app(prog_name="pageqa")
