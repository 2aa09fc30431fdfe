"""Recognise and end the process that serves a folder.

A process number proves nothing, as numbers are reused. The server is the process that works in the folder
and carries our tag among its arguments. The tag also gives its version and ports, so a server is never
lost with its process file.
"""

import socket
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import psutil

from cda.server.address import LOOPBACK

_TAG = "-Dcda.server="
_GRACE_SECONDS = 120


class Ports(NamedTuple):
    bolt: int
    http: int


def tag(version: str, ports: Ports) -> str:
    return f"{_TAG}{version},{ports.bolt},{ports.http}"


class ServerProcess(NamedTuple):
    process: psutil.Process
    version: str
    ports: Ports

    def is_alive(self) -> bool:
        try:
            return self.process.is_running() and self.process.status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False

    def accepts_connections(self) -> bool:
        """False while it shuts down."""
        with socket.socket() as probe:
            probe.settimeout(5)
            return probe.connect_ex((LOOPBACK, self.ports.bolt)) == 0

    def holds_its_ports(self) -> bool:
        """Until it does, whatever answers there is another program, and must not be sent the password."""
        try:
            sockets = self.process.net_connections("tcp")
        except psutil.Error:
            return False
        return set(self.ports) <= {each.laddr.port for each in sockets if each.status == psutil.CONN_LISTEN}

    def end(self, *, gracefully: bool = True) -> None:
        """Return once it has gone. Neo4j recovers from a kill when it next starts."""
        deadline = time.monotonic() + (_GRACE_SECONDS if gracefully else 0)
        with suppress(psutil.NoSuchProcess):
            if gracefully:
                self.process.terminate()
            # Not Process.wait, which hangs on a zombie in a container that has no init.
            while self.is_alive():
                if time.monotonic() >= deadline:
                    self.process.kill()
                time.sleep(0.02)


def watch(pid: int, version: str, ports: Ports) -> ServerProcess | None:
    """A child that we have just started, unless it has already gone."""
    try:
        return ServerProcess(psutil.Process(pid), version, ports)
    except psutil.NoSuchProcess:
        return None


def identify(pid: int, folder: Path) -> ServerProcess | None:
    with suppress(psutil.Error, OSError, ValueError):
        process = psutil.Process(pid)
        tags = [argument for argument in process.cmdline() if argument.startswith(_TAG)]
        # By name too, so that a server can be stopped after its folder has been deleted.
        if tags and (process.cwd() == str(folder) or folder.samefile(process.cwd())):
            version, bolt, http = tags[0].removeprefix(_TAG).split(",")
            return ServerProcess(process, version, Ports(int(bolt), int(http)))
    return None


def find(folder: Path) -> ServerProcess | None:
    return next(filter(None, (identify(pid, folder) for pid in psutil.pids())), None)
