"""One stage's commands, on a node. Ray sends this module whole, so it imports nothing of ours."""

import os
import signal
import socket
import subprocess
import sys
import time
from pathlib import Path

# Its input closes when the worker ends, however that happens, and it then kills the stage.
_WATCHDOG = 'read _; kill -s KILL -- "-$0"'


def run_commands(commands: list[str], folder: Path, log: Path, settings: dict[str, str]) -> str:
    """Why the stage failed, or nothing if it did not."""
    node = socket.gethostname()
    if not log.exists():
        return f"the node {node} does not share the project's folder, {folder}"
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ.get("PATH", "")])
    env = os.environ | {"PATH": path, "PYTHONUNBUFFERED": "1"} | settings
    gpus = env.get("CUDA_VISIBLE_DEVICES") or "none"
    with log.open("a", encoding="utf-8") as output:
        print(f"Node {node}, threads {env['OMP_NUM_THREADS']}, GPUs {gpus}", file=output)
        for command in commands:
            print(f"> {command}", file=output, flush=True)
            stage = subprocess.Popen(
                [env.get("SHELL") or "/bin/sh", "-c", command],
                cwd=folder,
                env=env,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=subprocess.STDOUT,
                start_new_session=True,
            )
            with subprocess.Popen(
                ["/bin/sh", "-c", _WATCHDOG, str(stage.pid)],
                stdin=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                start_new_session=True,
            ):
                status = stage.wait()
            if status == -signal.SIGKILL:
                time.sleep(5)  # On a failing node Ray kills this next, so the stage counts as lost.
            if status:
                return f"`{command}` exited with {status}"
    return ""
