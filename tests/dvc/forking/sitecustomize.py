"""Python runs this at its start, if this folder is on PYTHONPATH.

A stage, `dvc` or `pageqa` then runs in a fork of the server that FORK_SERVER names. This process
stands in for it: the fork has its streams, folder and import path, and gives it its exit status.
"""

import marshal
import os
import socket
import sys

FORKED = ("stages", "dvc", "pageqa", "check_lock.py")


def is_forked(arguments):
    match arguments:
        case ["-m", module, *_]:
            return module.partition(".")[0] in FORKED
        case [script, *_]:
            return script.rpartition("/")[2] in FORKED
    return False


if os.environ.get("FORK_SERVER") and is_forked(sys.orig_argv[1:]):
    with socket.socket(socket.AF_UNIX) as server:
        server.connect(os.environ["FORK_SERVER"])
        socket.send_fds(server, [b"."], [0, 1, 2, os.open(".", os.O_RDONLY)])
        server.sendall(marshal.dumps((sys.orig_argv, sys.executable, sys.path, dict(os.environ))))
        status = server.recv(1)
    os._exit(status[0] if status else 1)
