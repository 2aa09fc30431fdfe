// name: describe
UNWIND $rows AS id
MATCH (node:%label {id: id})
RETURN id, coalesce(node.aliases, []) + node.name AS spellings,
       COLLECT {
         MATCH (node)-[edge]-() WHERE edge.cda_digest IS NOT NULL
         UNWIND edge.evidence AS row
         RETURN DISTINCT row
       } AS evidence

// name: rename
UNWIND $rows AS row
MATCH (node:%label {id: row[0]})
SET node.id = row[1]

// name: move_outgoing
UNWIND $rows AS row
MATCH (old:%label {id: row[0]})-[edge]->(other)
WHERE NOT type(edge) STARTS WITH 'CDA_' AND edge.cda_digest IS NULL
MATCH (new:%label {id: row[1]})
WITH new, other, edge, type(edge) AS type, properties(edge) AS notes
DELETE edge
CREATE (new)-[moved:$(type)]->(other)
SET moved = notes

// name: move_incoming
UNWIND $rows AS row
MATCH (old:%label {id: row[0]})<-[edge]-(other)
WHERE NOT type(edge) STARTS WITH 'CDA_' AND edge.cda_digest IS NULL
MATCH (new:%label {id: row[1]})
WITH new, other, edge, type(edge) AS type, properties(edge) AS notes
DELETE edge
CREATE (new)<-[moved:$(type)]-(other)
SET moved = notes

// name: notes
UNWIND $rows AS row
MATCH (old:%label {id: row[0]})
WHERE size(labels(old)) > 1 OR any(key IN keys(old) WHERE NOT key IN $ours)
RETURN row[0] AS old, row[1] AS new, labels(old) AS labels, properties(old) AS properties

// name: properties
MATCH (node:%label {id: $id})
RETURN properties(node) AS properties

// name: delete
UNWIND $rows AS row
MATCH (old:%label {id: row[0]})
DETACH DELETE old

// name: add_notes
MATCH (node:%label {id: $id})
SET node += $notes, node:$($labels)
