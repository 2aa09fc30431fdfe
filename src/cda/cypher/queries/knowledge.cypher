// name: findings
MATCH (circrna:CdaCircRNA {species: $species})-[edge:ASSOCIATED_WITH|TESTED_NOT_ASSOCIATED]->(disease:CdaDisease)
WHERE edge.cda_digest IS NOT NULL
RETURN collect(circrna.id) AS circrna,
       collect(circrna.name) AS circrna_name,
       collect(coalesce(circrna.host_gene, '')) AS host_gene,
       collect(coalesce('circ' + circrna.host_gene IN circrna.aliases, false)) AS called_by_gene,
       collect(disease.id) AS disease,
       collect(disease.name) AS disease_name,
       collect(type(edge) = 'TESTED_NOT_ASSOCIATED') AS negative,
       collect(coalesce(edge.pmids, [])) AS pmids,
       collect(coalesce(edge.direction, '')) AS direction,
       collect(coalesce(edge.unpublished, false)) AS unpublished

// name: aliases
UNWIND $rows AS id
MATCH (node:%label {id: id})
RETURN collect(id) AS id, collect(coalesce(node.aliases, [])) AS aliases

// name: circrnas
UNWIND $rows AS id
MATCH (node:CdaCircRNA {id: id})
WHERE node.cda_digest IS NOT NULL
RETURN collect(id) AS id,
       collect(node.name) AS name,
       collect(coalesce(node.host_gene, '')) AS host_gene,
       collect(coalesce(node.position, '')) AS position,
       collect(coalesce(node.strand, '')) AS strand,
       collect(coalesce(node.length, 0)) AS length,
       collect(coalesce(node.junction, '')) AS junction

// name: subclasses
MATCH (child:CdaDisease)-[edge:SUBCLASS_OF]->(parent:CdaDisease)
WHERE edge.cda_digest IS NOT NULL
RETURN collect(child.id) AS child, collect(parent.id) AS parent
