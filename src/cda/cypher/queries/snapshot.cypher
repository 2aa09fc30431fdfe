// collect drops nulls, which would misalign these parallel lists: hence each coalesce.

// name: entities
MATCH (node:%label)
WHERE node.cda_digest IS NOT NULL AND coalesce(node.species, $species) = $species
RETURN collect(node.id) AS id, collect(coalesce(node.name, node.id)) AS name

// name: edges
MATCH (start:%start)-[edge:%type]->(end:%end)
WHERE edge.cda_digest IS NOT NULL
RETURN collect(start.id) AS start,
       collect(end.id) AS end,
       collect(coalesce(edge.jaccard, 1.0)) AS weight,
       collect(coalesce(edge.evidence, [])) AS evidence,
       collect(CASE WHEN edge.validated IS NULL THEN [] ELSE
               [row IN edge.evidence WHERE NOT row IN coalesce(edge.validated_by, [])] END) AS predicted_by
