// name: read
MATCH (meta:CdaMeta)
RETURN meta.format_version AS format_version, meta.revision AS revision

// name: lock
// Writing a property takes the node's lock until the transaction ends.
MERGE (meta:CdaMeta {id: 'cda'})
ON CREATE SET meta.format_version = $format_version, meta.revision = 0
SET meta.lock = true
REMOVE meta.lock
RETURN meta.format_version AS format_version, meta.revision AS revision

// name: raise_revision
MATCH (meta:CdaMeta)
SET meta.revision = meta.revision + 1

// name: constrain
CREATE CONSTRAINT %name IF NOT EXISTS FOR (node:%label) REQUIRE node.id IS UNIQUE

// name: count_nodes
MATCH (node:%label)
WHERE node.cda_digest IS NOT NULL
RETURN count(node) AS count

// name: count_edges
MATCH (:%start)-[edge:%type]->(:%end)
WHERE edge.cda_digest IS NOT NULL
RETURN count(edge) AS count

// name: all_nodes
// Neo4j stores this count and the next, so they cost nothing.
MATCH (node:%label)
RETURN count(node) AS count

// name: all_edges
MATCH ()-[edge:%type]->()
RETURN count(edge) AS count

// name: settings
SHOW SETTINGS $names YIELD value
