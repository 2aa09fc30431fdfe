// Our nodes and relationships carry cda_digest, a hash of what we wrote on them, or have a type that
// starts with CDA_. Everything else is a lab's.

// name: node_digests
MATCH (node:%label)
RETURN collect(node.id) AS id, collect(coalesce(node.cda_digest, 0)) AS cda_digest

// name: create_nodes
UNWIND range(0, size($id) - 1) AS i
CREATE (:%label %row)

// name: update_nodes
UNWIND range(0, size($id) - 1) AS i
MATCH (node:%label {id: $id[i]})
SET node += %row, node.retired = null

// name: release_nodes
// A node that a lab has written on, labelled or linked to stays, retired, without our relationships.
UNWIND $rows AS id
MATCH (node:%label {id: id})
CALL (node) {
  MATCH (node)-[edge]-()
  WHERE type(edge) STARTS WITH 'CDA_' OR edge.cda_digest IS NOT NULL
  DELETE edge
}
WITH node, node.retired IS NULL AS fresh,
     size(labels(node)) > 1 OR any(key IN keys(node) WHERE NOT key IN $ours) OR EXISTS { (node)--() } AS kept
FOREACH (_ IN CASE WHEN kept AND fresh THEN [1] ELSE [] END |
  SET node += $cleared, node.retired = true, node.cda_digest = null)
FOREACH (_ IN CASE WHEN kept THEN [] ELSE [1] END | DELETE node)
RETURN count(CASE WHEN kept AND fresh THEN 1 END) AS retired

// name: edge_digests
MATCH (start:%start)-[edge:%type]->(end:%end)
WHERE edge.cda_digest IS NOT NULL
RETURN collect(start.id) AS start, collect(end.id) AS end, collect(edge.cda_digest) AS cda_digest

// name: create_edges
UNWIND range(0, size($start) - 1) AS i
MATCH (start:%start {id: $start[i]})
MATCH (end:%end {id: $end[i]})
CREATE (start)-[:%type %row]->(end)

// name: update_edges
UNWIND range(0, size($start) - 1) AS i
MATCH (start:%start {id: $start[i]})
MATCH (end:%end {id: $end[i]})
WITH start, end, i
MATCH (start)-[edge:%type]->(end)
WHERE edge.cda_digest IS NOT NULL
SET edge += %row

// name: delete_edges
UNWIND range(0, size($start) - 1) AS i
MATCH (start:%start {id: $start[i]})
MATCH (end:%end {id: $end[i]})
WITH start, end
MATCH (start)-[edge:%type]->(end)
WHERE edge.cda_digest IS NOT NULL
DELETE edge

// name: unlink_evidence
UNWIND $rows AS id
MATCH (:CdaEvidence {id: id})-[link:CDA_MENTIONS|CDA_REPORTED_IN]->()
DELETE link

// name: link_evidence
UNWIND $rows AS row
MATCH (node:%label {id: row[0]})
UNWIND row[1] AS id
MATCH (evidence:CdaEvidence {id: id})
CREATE (evidence)-[:%type]->(node)
