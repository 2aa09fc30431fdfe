import logging
import re
import socket
from pathlib import Path

import pytest

from cda.errors import InputError, ServerError
from cda.server import PINNED, Connection, Server, connection, settings
from cda.server.settings import choose_ports, heap_options


@pytest.fixture
def busy_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        yield listener.getsockname()[1]


def test_usual_port_is_taken_only_if_free(busy_port, monkeypatch, caplog):
    free = choose_ports({"CDA_BOLT_PORT": "0", "CDA_HTTP_PORT": "0"}).http
    monkeypatch.setattr(settings, "USUAL_PORTS", {"CDA_BOLT_PORT": busy_port, "CDA_HTTP_PORT": free})
    with caplog.at_level(logging.INFO, "cda"):
        ports = choose_ports({})
    assert ports.http == free
    assert ports.bolt not in (0, busy_port)
    assert f"Port {busy_port} is in use" in caplog.text


def test_busy_port_that_was_asked_for_is_refused(busy_port):
    with pytest.raises(ServerError, match=f"Port {busy_port} is in use.*CDA_HTTP_PORT"):
        choose_ports({"CDA_BOLT_PORT": "0", "CDA_HTTP_PORT": str(busy_port)})


def test_one_port_for_both_is_refused():
    port = str(choose_ports({"CDA_BOLT_PORT": "0", "CDA_HTTP_PORT": "0"}).bolt)
    with pytest.raises(InputError, match=f"both {port}"):
        choose_ports({"CDA_BOLT_PORT": port, "CDA_HTTP_PORT": port})


@pytest.mark.parametrize("port", ["bolt", "-1", "65536", "²"])
def test_bad_port_is_named(port):
    with pytest.raises(InputError, match="CDA_BOLT_PORT"):
        choose_ports({"CDA_BOLT_PORT": port, "CDA_HTTP_PORT": "0"})


@pytest.mark.parametrize(("typed", "megabytes"), [("8g", 8192), (" 1.5 GB", 1536), ("512MiB", 512)])
def test_heap_is_read_as_people_type_it(typed, megabytes):
    assert heap_options({"CDA_HEAP": typed}) == [f"-Xmx{megabytes}m"]


@pytest.mark.parametrize("typed", ["8", "lots", "10m", "1g -Dx=y"])
def test_bad_heap_is_named(typed):
    with pytest.raises(InputError, match="CDA_HEAP"):
        heap_options({"CDA_HEAP": typed})


@pytest.fixture
def environment(monkeypatch, tmp_path):
    for name in ("URI", "USERNAME", "PASSWORD", "DATABASE"):
        monkeypatch.delenv(f"NEO4J_{name}", raising=False)
    monkeypatch.setenv("CDA_HOME", str(tmp_path / "home"))
    return monkeypatch.setenv


def test_home_comes_from_the_environment(environment, tmp_path):
    assert Server().home == (tmp_path / "home").resolve()
    environment("CDA_HOME", "~/graphs")
    assert Server().home == (Path.home() / "graphs").resolve()


def test_named_server_is_used_and_nothing_starts(environment, tmp_path):
    for name, value in {
        "URI": "neo4j+s://a:b@db.invalid",
        "USERNAME": "ann",
        "PASSWORD": "pw",
        "DATABASE": "lab",
    }.items():
        environment(f"NEO4J_{name}", value)
    assert connection() == Connection("neo4j+s://db.invalid", "ann", "pw", "lab", None, private=False)
    assert not (tmp_path / "home").exists()


@pytest.mark.parametrize(
    ("uri", "expected"),
    [
        (" BOLT://db.invalid:1/ ", ("bolt://db.invalid:1", "neo4j", "")),
        ("neo4j://[::1]:1?policy=eu", ("neo4j://[::1]:1?policy=eu", "neo4j", "")),
        ("bolt://ann@db.invalid", ("bolt://db.invalid", "ann", "")),
        ("bolt://ann:s3%40cret@db.invalid:1", ("bolt://db.invalid:1", "ann", "s3@cret")),
        ("bolt://ann:s3/c#r?e@t:@db.invalid:1", ("bolt://db.invalid:1", "ann", "s3/c#r?e@t:")),
    ],
)
def test_login_is_taken_out_of_the_address(environment, uri, expected):
    environment("NEO4J_URI", uri)
    found = connection()
    assert (found.uri, found.username, found.password) == expected
    assert "s3" not in repr(found)


@pytest.mark.parametrize(
    "uri",
    [
        "http://ann:s3cret@db.invalid",
        "ann:s3cret@db.invalid",
        "bolt://ann:s3cret",
        "bolt://ann:s3cret@",
        "bolt://db.invalid/lab",
        "bolt://db.invalid:99999",
        "bolt://db.invalid?password=s3cret",
        "neo4j://db.invalid?user=ann&password=s3cret",
    ],
)
def test_bad_address_is_refused_without_echoing_it(environment, uri):
    environment("NEO4J_URI", uri)
    with pytest.raises(InputError, match="NEO4J_URI") as raised:
        connection()
    assert "s3cret" not in str(raised.value)


def test_docker_compose_runs_the_pinned_release_on_loopback_with_no_default_password():
    compose = (Path(__file__).parents[2] / "docker-compose.yml").read_text()
    assert re.findall(r"image: (\S+)", compose) == [f"neo4j:{PINNED.version}-community"]
    assert re.findall(r"- \W?(\S*\d:\d+)", compose) == ["127.0.0.1:7687:7687", "127.0.0.1:7474:7474"]
    assert re.findall(r"\$\{NEO4J_PASSWORD(..)", compose) == [":?"]
    assert f"org.neo4j:neo4j:{PINNED.version} " in PINNED.lock_file.read_text()
