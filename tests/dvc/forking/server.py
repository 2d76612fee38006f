"""Run as a script: imports the libraries once, and forks for each command that is sent to it.

It imports nothing of pageqa's, so each fork runs the code of the project that it is started in.
Its argument is a listening socket's descriptor, and it stops at the end of its input.
"""

import atexit
import gc
import json
import marshal
import os
import runpy
import select
import signal
import socket
import sys
import threading
import traceback
import weakref
from contextlib import contextmanager, suppress
from copy import deepcopy
from functools import cache
from importlib import import_module
from pathlib import Path

LIBRARIES = """
    dvc.cli.parser dvc.repo.experiments dvc.repo.reproduce dvc.repo.experiments.queue.celery
    dvc.repo.metrics.show dvc.repo.plots dvc.repo.status dvc_render flatten_dict pyparsing
    pyarrow.acero pydantic.type_adapter spacy_loggers.wandb dvc.parsing dvc.stage
    dvc.utils.hydra dvc_data.index voluptuous
    scmrepo.git.backend.dulwich scmrepo.git.backend.pygit2 dulwich.porcelain pygit2
    grimp jinja2 networkx nltk.stem.porter pandas pyarrow.compute pyarrow.dataset pyarrow.parquet
    pydantic.main pylatexenc.latexencode regex requests rouge_score.rouge_scorer ruamel.yaml
    safetensors.torch scipy.optimize scipy.stats sklearn.decomposition sklearn.linear_model
    sklearn.feature_extraction.text snowballstemmer spacy.lang.en tabulate torch._dynamo typer
    transformers.models.auto.modeling_auto transformers.models.auto.tokenization_auto
    transformers.models.bert.modeling_bert transformers.models.t5.modeling_t5
"""


def spare_dvc_its_yaml():
    """Most of DVC's time goes on parsing params.yaml for each stage, and on rewriting dvc.lock.

    So a text is parsed once, and the lock is written as JSON, which is YAML too.
    """
    from dvc import dvcfile
    from dvc.utils import strictyaml
    from dvc.utils.serialize import _yaml

    parse_once = cache(_yaml.parse_yaml)

    def parse(text, path, typ="safe"):
        with suppress(ValueError):
            return json.loads(text)
        return deepcopy(parse_once(text, path, typ))

    @contextmanager
    def modify(path, fs):
        file = Path(path)
        assert file.name == "dvc.lock"
        lock = parse(file.read_text(), path) if file.exists() else {}
        yield lock
        file.write_text(json.dumps(lock, indent=1))

    _yaml.parse_yaml = strictyaml.parse_yaml = parse
    dvcfile.modify_yaml = modify


def serve(listener):
    """Returns only in a fork, with its client."""
    clients = {}  # By the id of the fork that serves each.
    ended, wake = socket.socketpair()
    wake.setblocking(False)
    signal.signal(signal.SIGCHLD, lambda *_: None)
    signal.set_wakeup_fd(wake.fileno())
    while True:
        ready, _, _ = select.select([sys.stdin, listener, ended, *clients.values()], [], [])
        for pid, client in list(clients.items()):
            if client in ready or sys.stdin in ready:  # It was killed, so its fork goes too.
                with suppress(ProcessLookupError):
                    os.killpg(pid, signal.SIGKILL)
            done, status = os.waitpid(pid, os.WNOHANG)
            if done:
                with clients.pop(pid), suppress(OSError):
                    client.send(bytes([os.waitstatus_to_exitcode(status) % 256]))
        if sys.stdin in ready:
            os._exit(0)
        if ended in ready:
            ended.recv(4096)
        if listener in ready:
            client, _ = listener.accept()
            _, descriptors, _, _ = socket.recv_fds(client, 1, 4)
            with client.makefile("rb") as sent:
                command = marshal.load(sent)
            if not (pid := os.fork()):
                signal.set_wakeup_fd(-1)
                signal.signal(signal.SIGCHLD, signal.SIG_DFL)
                for each in (listener, ended, wake, client, *clients.values()):
                    each.close()
                return descriptors, *command
            clients[pid] = client
            for descriptor in descriptors:
                os.close(descriptor)


def run(descriptors, command, executable, path, env):
    """As `python` would, and gives the exit status."""
    os.setsid()
    *streams, folder = descriptors
    os.fchdir(folder)
    for number, stream in enumerate(streams):
        os.dup2(stream, number)
    for descriptor in descriptors:
        os.close(descriptor)
    os.environ.clear()
    os.environ.update(env)
    sys.executable, sys.orig_argv = executable, command
    sys.modules["numpy"].random.seed()  # Or code that forgets its seed would look repeatable.
    sys.modules["torch"].seed()
    try:
        if command[1] == "-m":
            sys.argv, sys.path[:] = command[2:], [str(Path.cwd()), *path]
            runpy.run_module(command[2], run_name="__main__", alter_sys=True)
        else:
            sys.argv, sys.path[:] = command[1:], [str(Path(command[1]).parent), *path]
            runpy.run_path(command[1], run_name="__main__")
    except SystemExit as stop:
        if not isinstance(stop.code, int | None):
            print(stop.code, file=sys.stderr)
            return 1
        return stop.code or 0
    except BaseException:
        traceback.print_exc()
        return 1
    return 0


if __name__ == "__main__":
    gc.disable()
    for name in LIBRARIES.split():
        import_module(name)
    spare_dvc_its_yaml()
    for finalizer in list(weakref.finalize._registry):  # Or each fork would take torch apart.
        finalizer.atexit = False
    gc.freeze()
    gc.enable()
    status = run(*serve(socket.socket(fileno=int(sys.argv[1]))))
    # Python's own way out would take the libraries apart, which is slower than most stages.
    threading._shutdown()
    atexit._run_exitfuncs()
    sys.stdout.flush()
    os._exit(status)
