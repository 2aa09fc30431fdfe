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
