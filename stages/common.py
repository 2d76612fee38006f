"""How a stage is run."""

import argparse
import gc
import inspect
import logging
import sys
from collections.abc import Callable

from pipeline.errors import short_errors

INTERRUPTED = 130


def run(main: Callable[..., None]) -> None:
    log = logging.getLogger("pageqa")
    log.setLevel(logging.INFO)
    log.addHandler(logging.StreamHandler())
    log.propagate = False
    parser = argparse.ArgumentParser()
    for name, parameter in inspect.signature(main, eval_str=True).parameters.items():
        parser.add_argument(name, type=parameter.annotation)
    try:
        with short_errors():
            main(**vars(parser.parse_args()))
    except KeyboardInterrupt:
        sys.exit(INTERRUPTED)
    finally:
        # Or on exit the collector walks torch's million objects, a fifth of a short stage's time.
        gc.freeze()
