"""Commands as a user's terminal runs them, and small waits and queries."""

import os
import subprocess
import sys
import time

import neo4j

from tests.servers import THROWAWAY_SETTINGS

ENSURE_RUNNING = "from cda.server import Server; s = Server(); s.ensure_running(); print(s.status().pid)"


def client(code=ENSURE_RUNNING, **environment):
    """In a process group of its own, so that a signal to the group is that terminal's Ctrl-C."""
    return subprocess.Popen(
        [sys.executable, "-c", code],
        env=os.environ | THROWAWAY_SETTINGS | {name: str(value) for name, value in environment.items()},
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
    )


def output(command):
    out, err = command.communicate(timeout=300)
    assert command.returncode == 0, err
    return out.strip()


def wait_for(condition):
    deadline = time.monotonic() + 300
    while not (value := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return value


def driver(connection):
    return neo4j.GraphDatabase.driver(connection.uri, auth=(connection.username, connection.password))


def values(connection, query):
    with driver(connection) as bolt:
        return [record[0] for record in bolt.execute_query(query).records]
