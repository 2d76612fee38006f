"""Importing torch, spaCy and the rest takes far longer than a tiny stage does. So do it once."""

import socket
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

HERE = Path(__file__).parent


@contextmanager
def fork_server(env):
    """Gives the variables under which stages, `dvc` and `pageqa` start as its forks."""
    with TemporaryDirectory() as folder:  # pytest's folders are too long for a socket's name.
        address = f"{folder}/socket"
        with socket.create_server(address, family=socket.AF_UNIX) as listener:
            server = subprocess.Popen(
                [sys.executable, "-P", HERE / "server.py", str(listener.fileno())],
                env=env,
                pass_fds=[listener.fileno()],
                stdin=subprocess.PIPE,
                # Python notes at its start whether a stream can seek, and the forks' cannot.
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                text=True,
            )
        yield {"FORK_SERVER": address, "PYTHONPATH": str(HERE)}
        output, _ = server.communicate()
        assert server.returncode == 0, output
