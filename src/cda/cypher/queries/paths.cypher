// $hidden lists evidence rows that must leave no trace. Where there are any, they are all the unpublished ones.

// name: links
UNWIND $ids AS id
MATCH (near:%near {id: id})-[edge:%type]-(far:%far)
WHERE ($forward IS NULL OR (startNode(edge) = near) = $forward)
  AND ($among IS NULL OR far.id IN $among)
  AND edge.cda_digest IS NOT NULL
  AND coalesce(far.species, $species) = $species
  AND NOT (size($hidden) > 0 AND coalesce(edge.unpublished, false))
RETURN collect(id) AS near,
       collect(far.id) AS far,
       collect(edge.validated IS NULL OR
               any(row IN coalesce(edge.validated_by, []) WHERE NOT row IN $hidden)) AS validated,
       collect(coalesce(edge.jaccard, 1.0)) AS jaccard

// name: degrees
// Neo4j stores the plain count, so that one costs nothing.
UNWIND $ids AS id
MATCH (node:%label {id: id})
RETURN collect(id) AS id,
       collect(CASE WHEN $hiding
               THEN COUNT { (node)-[edge:%type]-() WHERE NOT coalesce(edge.unpublished, false) }
               ELSE COUNT { (node)-[:%type]-() } END) AS degree

// name: support
// An edge's own lists merge published and unpublished rows, so this goes back to the rows.
UNWIND $rows AS pair
MATCH (start:%start {id: pair[0]})
MATCH (end:%end {id: pair[1]})
WITH pair, start, end
MATCH (start)-[edge:%type]->(end)
WHERE edge.cda_digest IS NOT NULL
RETURN collect([pair, edge.validated IS NULL, COLLECT {
  UNWIND coalesce(edge.evidence, []) AS id
  MATCH (row:CdaEvidence {id: id})
  WHERE NOT ($hiding AND row.unpublished IS NOT NULL)
  RETURN [row.source, coalesce(row.pmids, []), row.pmids_ambiguous IS NOT NULL, row.unpublished IS NOT NULL,
          id IN coalesce(edge.validated_by, []), coalesce(row.regulation, '')]
}]) AS edges

// name: names
UNWIND $ids AS id
MATCH (node:%label {id: id})
RETURN collect(id) AS id, collect(coalesce(node.name, id)) AS name

// name: circrnas_of_rows
UNWIND $hidden AS id
MATCH (:CdaEvidence {id: id})-[:CDA_MENTIONS]->(circrna:CdaCircRNA)
RETURN collect(DISTINCT circrna.id) AS id
