"""What a server is started with: its ports, its heap and its neo4j.conf."""

import os
import re
import socket
from collections.abc import Mapping
from contextlib import ExitStack

from cda.errors import InputError, ServerError
from cda.progress import log
from cda.server import guide
from cda.server.address import LOOPBACK
from cda.server.process import Ports
from cda.server.release import Release

USUAL_PORTS = {"CDA_BOLT_PORT": 7687, "CDA_HTTP_PORT": 7474}
_SMALLEST_HEAP_MB = 256


def choose_ports(settings: Mapping[str, str]) -> Ports:
    """The ports asked for, where 0 is any. Unasked: Neo4j's usual ones if they are free, else any."""
    wanted = [_wanted_port(name, settings.get(name, "").strip()) for name in USUAL_PORTS]
    if wanted[0] == wanted[1] != 0:
        raise InputError(f"CDA_BOLT_PORT and CDA_HTTP_PORT are both {wanted[0]}. Change one of them.")
    with ExitStack() as held:
        return Ports(*(port or held.enter_context(_bound(LOOPBACK, 0)).getsockname()[1] for port in wanted))


def _wanted_port(name: str, asked: str) -> int:
    if not asked:
        if is_free(USUAL_PORTS[name]):
            return USUAL_PORTS[name]
        log.info("Port %d is in use, so Neo4j takes another.", USUAL_PORTS[name])
        return 0
    if not re.fullmatch(r"[0-9]{1,5}", asked) or int(asked) > 65535:
        raise InputError(f"{name} is {asked!r}. Give a port number, or 0 for any free port.")
    if not is_free(int(asked)):
        raise ServerError(f"Port {asked} is in use or reserved. Free it, or change or unset {name}.")
    return int(asked)


def is_free(port: int) -> bool:
    # macOS and Windows would let us take loopback from under a server that listens on every address.
    try:
        for host in (LOOPBACK, ""):
            _bound(host, port).close()
    except OSError:
        return False
    return True


def _bound(host: str, port: int) -> socket.socket:
    probe = socket.socket()
    if os.name == "posix":  # as Neo4j does, so that a restart keeps its ports; on Windows it steals them
        probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    try:
        probe.bind((host, port))
    except OSError:
        probe.close()
        raise
    return probe


def heap_options(settings: Mapping[str, str]) -> list[str]:
    """A transaction lives in the heap, so the ceiling is high. Java takes only what it comes to need."""
    asked = settings.get("CDA_HEAP", "").strip()
    if not asked:
        # Java, unlike psutil, knows the memory limit of a container or a batch job. From 32 GB on, its
        # pointers double in size.
        return ["-XX:MaxRAMPercentage=50", "-XX:ErgoHeapSizeLimit=31g"]
    size = re.fullmatch(r"([0-9]+(?:\.[0-9]+)?) ?([mg])(?:i?b)?", asked.lower())
    megabytes = int(float(size[1]) * (1024 if size[2] == "g" else 1)) if size else 0
    if megabytes < _SMALLEST_HEAP_MB:
        raise InputError(f"CDA_HEAP is {asked!r}. Give a size of at least {_SMALLEST_HEAP_MB}m, such as 8g.")
    return [f"-Xmx{megabytes}m"]


def neo4j_conf(release: Release, ports: Ports) -> str:
    bolt, http = f"{LOOPBACK}:{ports.bolt}", f"{LOOPBACK}:{ports.http}"
    # Without this policy, Browser calls outside hosts even with telemetry off.
    policy = (
        "default-src 'self'; img-src 'self' data:; style-src 'self' 'unsafe-inline'; base-uri 'none'; "
        f"object-src 'none'; frame-ancestors 'none'; connect-src 'self' ws://{bolt}"
    )
    ours = f"http://{http}/{guide.FOLDER}"
    lines = [
        "# cda writes this file anew at every start.",
        f"server.default_listen_address={LOOPBACK}",
        f"server.bolt.listen_address={bolt}",
        f"server.bolt.advertised_address={bolt}",
        f"server.http.listen_address={http}",
        f"server.http.advertised_address={http}",
        "server.memory.pagecache.size=512m",
        "db.tx_log.preallocate=false",
        "db.tx_log.rotation.retention_policy=false",
        "dbms.usage_report.enabled=false",
        "client.allow_telemetry=false",
        "server.bolt.telemetry.enabled=false",
        "dbms.security.allow_csv_import_from_file_urls=false",
        f"dbms.security.http_static_content_security_policy_header={policy}",
        f"browser.remote_content_hostname_whitelist={LOOPBACK}",
        f"browser.post_connect_cmd=style {ours}/{guide.STYLE}; guide {ours}/{guide.GUIDE}",
        *release.settings,
    ]
    return "\n".join(lines) + "\n"
