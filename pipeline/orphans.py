"""A worker must not outlive its stage, even after `kill -9`, which runs no clean-up."""

import os
import threading
import time

POLL_SECONDS = 0.25


def exit_with_parent(parent: int) -> None:
    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(POLL_SECONDS)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
