"""All that speaks to Neo4j. Fixed queries live in `queries/`, and values go in as parameters."""
