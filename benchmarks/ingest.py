"""Loading everything, against writing the same nodes and relationships by plain batched UNWIND.

Also the database's share of training on the authors' graph. Each write goes to a new, cold server.
"""

from typing import Any

import neo4j

from benchmarks.graphs import empty_database, load_real
from benchmarks.harness import Results, seconds
from cda import api
from cda.server import Server

_BATCH = 10_000
Batches = list[tuple[str, list[Any]]]


def _driver(server: Server) -> neo4j.Driver:
    connection = server.ensure_running()
    return neo4j.GraphDatabase.driver(connection.uri, auth=(connection.username, connection.password))


def read_back(server: Server) -> Batches:
    """The stored graph, as statements with their rows."""
    with _driver(server) as driver:

        def rows(query: str) -> list[Any]:
            return [list(record) for record in driver.execute_query(query).records]

        nodes = [
            (
                f"UNWIND $rows AS row CREATE (n:{label}) SET n = row",
                rows(f"MATCH (n:{label}) RETURN collect(properties(n))")[0][0],
            )
            for (label,) in rows("MATCH (n) RETURN DISTINCT labels(n)[0]")
        ]
        return nodes + [
            (
                f"UNWIND $rows AS row MATCH (a:{start} {{id: row[0]}}) MATCH (b:{end} {{id: row[1]}}) "
                f"CREATE (a)-[r:{type_}]->(b) SET r = row[2]",
                rows(f"MATCH (a:{start})-[r:{type_}]->(b:{end}) RETURN collect([a.id, b.id, properties(r)])")[
                    0
                ][0],
            )
            for start, type_, end in rows(
                "MATCH (a)-[r]->(b) RETURN DISTINCT labels(a)[0], type(r), labels(b)[0]"
            )
        ]


def write_plainly(server: Server, batches: Batches) -> None:
    with _driver(server) as driver, driver.session() as session:
        for label in {query.split("(n:")[1].split(")")[0] for query, _ in batches if "(n:" in query}:
            session.run(f"CREATE CONSTRAINT FOR (n:{label}) REQUIRE n.id IS UNIQUE").consume()
        with session.begin_transaction() as transaction:
            for query, rows in batches:
                for at in range(0, len(rows), _BATCH):
                    transaction.run(query, rows=rows[at : at + _BATCH]).consume()


def main() -> None:
    results = Results()
    with empty_database() as server:
        ours = seconds(lambda: load_real("all"))
        batches = read_back(server)
    with empty_database() as server:
        plain = seconds(lambda: write_plainly(server, batches))
    results.show("ingest of everything: reading, resolving and writing", ours, "s")
    results.show(
        f"plain UNWIND of its {sum(len(rows) for _, rows in batches):,} nodes and relationships", plain, "s"
    )
    results.at_most("ingest over plain UNWIND", ours / plain, 2)

    with empty_database():
        load_real("hmcda")
        api.train("hmcda", settings={"hmcda.epochs": 1})  # imports torch, and has the server plan the queries
        runs = []
        whole = seconds(lambda: runs.append(api.train("hmcda", seed=1)))
    fitting = runs[0]["seconds"].sum()
    results.show("the authors' graph: HMCDA's fit", fitting, "s")
    results.at_most("extraction and write-back, over the fit", (whole - fitting) / fitting, 1)
    results.finish()


if __name__ == "__main__":
    main()
