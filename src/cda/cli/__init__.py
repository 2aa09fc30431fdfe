"""The `cda` command: parse, call the API, print."""

import gc
import os
import sys

from cda.cli import data, exchange, explain, models, server  # noqa: F401  (importing them registers their commands)
from cda.cli.common import app
from cda.errors import CdaError
from cda.progress import log, verbose


def main() -> None:
    # Imports and rows make many objects and little garbage, so sweep rarely.
    gc.set_threshold(200_000)
    with verbose():
        try:
            app(prog_name="cda")
        except BrokenPipeError:
            # As in `cda predict --all | head`. Python would complain again when it flushes at exit.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        except (CdaError, OSError) as error:
            log.error(f"Error: {error}")
            sys.exit(2)
        except MemoryError:
            log.error("Error: cda ran out of memory. Free some, or try a smaller input.")
            sys.exit(2)
