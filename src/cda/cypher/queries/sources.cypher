// name: list
MATCH (source:CdaSource)
WHERE source.cda_digest IS NOT NULL
RETURN source.id AS name, source.checksum AS checksum, source.files AS files, source.layouts AS layouts,
       source.credit AS credit, source.tables AS tables, source.evidence_rows AS evidence_rows,
       source.reference_rows AS reference_rows
ORDER BY name

// name: read_table
MATCH (table:CdaTable {name: $name})
RETURN table.source AS source, table[$part] AS data

// name: write_table
MERGE (table:CdaTable {id: $name + ':' + $source})
SET table += $parts, table.name = $name, table.source = $source

// name: table_ids
MATCH (table:CdaTable)
WHERE table.source IN $sources
RETURN collect(table.id) AS id

// name: write_answers
MERGE (table:CdaTable {id: 'answers'})
SET table += $tables

// name: read_answers
MATCH (table:CdaTable {id: 'answers'})
RETURN table[$name] AS data
