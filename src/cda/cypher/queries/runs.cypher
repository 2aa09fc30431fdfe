// name: list
MATCH (run:CdaRun)
WHERE run.number IS NOT NULL
RETURN properties(run) AS run
ORDER BY run.number

// name: store
MERGE (run:CdaRun {id: $run.id})
SET run += $run, run.name = run.id, run.retired = null

// name: store_arrays
// Apart from the run, so that Browser does not fetch megabytes to draw it.
MERGE (table:CdaTable {id: 'run:' + $id})
SET table.scorer = $scorer, table.shortlist = $shortlist

// name: arrays
MATCH (table:CdaTable {id: 'run:' + $id})
RETURN table[$key] AS data

// name: predicted_pairs
MATCH (circrna:CdaCircRNA)-[prediction:%type]->(disease:CdaDisease)
WHERE prediction.cda_digest IS NOT NULL
RETURN disease.id AS disease, collect(circrna.id) AS circrnas

// name: mark_stale
MATCH (:CdaCircRNA)-[prediction:%type]->(:CdaDisease)
WHERE prediction.cda_digest IS NOT NULL AND prediction.stale <> $stale
SET prediction.stale = $stale
