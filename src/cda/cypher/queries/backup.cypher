// name: predictions
MATCH (circrna:CdaCircRNA)-[prediction:%type]->(disease:CdaDisease)
WHERE prediction.cda_digest IS NOT NULL
RETURN collect(circrna.id) AS circrna, collect(disease.id) AS disease, collect(prediction.score) AS score,
       collect(prediction.rank_in_disease) AS rank_in_disease,
       collect(prediction.rank_in_circrna) AS rank_in_circrna, collect(prediction.known) AS known
