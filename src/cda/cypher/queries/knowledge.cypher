// name: findings
MATCH (circrna:CdaCircRNA {species: $species})-[edge:ASSOCIATED_WITH|TESTED_NOT_ASSOCIATED]->(disease:CdaDisease)
WHERE edge.cda_digest IS NOT NULL
RETURN collect(circrna.id) AS circrna,
       collect(circrna.name) AS circrna_name,
       collect(coalesce(circrna.host_gene, '')) AS host_gene,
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
