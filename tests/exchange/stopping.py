"""The `cda` command, which stops itself inside its write. Its first arguments are SEED and STATEMENTS.

It stops a seeded few milliseconds after a seeded statement is sent, or at the latest before the last one.
So it has changed something, has not committed, and may be in the middle of a message.
"""

import os
import random
import signal
import sys
import threading
from contextlib import contextmanager

from cda.cli import main
from cda.cypher.client import Transaction
from cda.cypher.statements import statement


@contextmanager
def before_each_statement(hook):
    """Call `hook(is_last)` for each statement that follows a write's first change."""
    run, last = Transaction.run, statement("meta.raise_revision")

    def hooked(self, query, /, **parameters):
        if self.changed:
            hook(query == last)
        return run(self, query, **parameters)

    Transaction.run = hooked
    try:
        yield
    finally:
        Transaction.run = run


def stop_inside_the_write(seed, statements):
    chance, once = random.Random(seed), threading.Lock()
    countdown = iter(range(chance.randrange(statements), -1, -1))

    def stop():
        if once.acquire(blocking=False):
            os.kill(os.getpid(), signal.SIGSTOP)

    timer = threading.Timer(chance.uniform(0, 0.01), stop)

    def hook(is_last):
        if is_last:
            timer.join() if timer.ident else stop()
        elif next(countdown, None) == 0:
            timer.start()

    # As at a terminal: a shell's background job would inherit an ignored Ctrl-C.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    with before_each_statement(hook):
        main()


if __name__ == "__main__":
    seed, statements = sys.argv.pop(1), int(sys.argv.pop(1))
    stop_inside_the_write(seed, statements)
