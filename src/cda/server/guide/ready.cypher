// Candidates beside their evidence
// Each model's first two circRNAs for a disease, and the validated miRNAs that join them to it.
WITH '' AS wanted
MATCH (disease:CdaDisease)<-[:ASSOCIATED_WITH]-()
WHERE toLower(disease.name) CONTAINS toLower(wanted)
WITH wanted, disease, count(*) AS known
ORDER BY toLower(disease.name) = toLower(wanted) DESC, known DESC, disease.id LIMIT 1
MATCH prediction = (circrna:CdaCircRNA)-[predicted]->(disease)
WHERE type(predicted) STARTS WITH 'PREDICTED_BY_' AND predicted.rank_in_disease <= 2
RETURN prediction, COLLECT {
  MATCH path = (circrna)-[:SPONGES {validated: true}]->(:CdaMiRNA)-[:IMPLICATED_IN]->(disease)
  RETURN path LIMIT 3
} AS evidence

// A disease's candidates
// Every model's top ten, as a table.
WITH '' AS wanted
MATCH (disease:CdaDisease)<-[:ASSOCIATED_WITH]-()
WHERE toLower(disease.name) CONTAINS toLower(wanted)
WITH wanted, disease, count(*) AS known
ORDER BY toLower(disease.name) = toLower(wanted) DESC, known DESC, disease.id LIMIT 1
MATCH (circrna:CdaCircRNA)-[predicted]->(disease)
WHERE type(predicted) STARTS WITH 'PREDICTED_BY_' AND predicted.rank_in_disease <= 10
RETURN disease.name AS disease, predicted.run AS run, predicted.rank_in_disease AS rank,
       circrna.name AS circrna, circrna.id AS id, predicted.known AS known, predicted.stale AS stale
ORDER BY run, rank

// What is known of a disease
// Its circRNAs, those with the most papers first.
WITH '' AS wanted
MATCH (disease:CdaDisease)<-[:ASSOCIATED_WITH]-()
WHERE toLower(disease.name) CONTAINS toLower(wanted)
WITH wanted, disease, count(*) AS known
ORDER BY toLower(disease.name) = toLower(wanted) DESC, known DESC, disease.id LIMIT 1
MATCH path = (:CdaCircRNA)-[finding:ASSOCIATED_WITH]->(disease)
RETURN path ORDER BY size(coalesce(finding.pmids, [])) DESC LIMIT 25

// Around one circRNA
// Its diseases, validated miRNAs, host gene and best predictions.
WITH '' AS wanted
MATCH (circrna:CdaCircRNA)-[:ASSOCIATED_WITH]->()
WHERE toLower(circrna.name + ' ' + circrna.id) CONTAINS toLower(wanted)
WITH wanted, circrna, count(*) AS known
ORDER BY toLower(circrna.name) = toLower(wanted) DESC, known DESC, circrna.id LIMIT 1
MATCH path = (circrna)-[edge]->()
WHERE coalesce(edge.validated, true) AND coalesce(edge.rank_in_circrna, 1) <= 3
WITH type(edge) AS type, collect(path)[..12] AS paths
RETURN paths

// A sponge network
// A circRNA's validated miRNAs, and their validated targets.
WITH '' AS wanted
MATCH (circrna:CdaCircRNA)-[:SPONGES {validated: true}]->()
WHERE toLower(circrna.name + ' ' + circrna.id) CONTAINS toLower(wanted)
WITH wanted, circrna, count(*) AS mirnas
ORDER BY toLower(circrna.name) = toLower(wanted) DESC, mirnas DESC, circrna.id LIMIT 1
MATCH sponge = (circrna)-[:SPONGES {validated: true}]->(mirna)
RETURN sponge, COLLECT { MATCH path = (mirna)-[:TARGETS {validated: true}]->() RETURN path LIMIT 4 } AS targets
LIMIT 10

// A c-m-d-m-c instance
// HMCDA's longest metapath: two circRNAs whose miRNAs act in one disease.
WITH '' AS wanted
MATCH (disease:CdaDisease)
WHERE toLower(disease.name) CONTAINS toLower(wanted)
MATCH left = (first:CdaCircRNA)-[:SPONGES {validated: true}]->(mirna)-[:IMPLICATED_IN]->(disease)
MATCH right = (second:CdaCircRNA)-[:SPONGES {validated: true}]->(other)-[:IMPLICATED_IN]->(disease)
WHERE first <> second AND mirna <> other
RETURN left, right LIMIT 1

// The papers behind an edge
// The source rows and papers of a disease's best documented association.
WITH '' AS wanted
MATCH (disease:CdaDisease)<-[:ASSOCIATED_WITH]-()
WHERE toLower(disease.name) CONTAINS toLower(wanted)
WITH wanted, disease, count(*) AS known
ORDER BY toLower(disease.name) = toLower(wanted) DESC, known DESC, disease.id LIMIT 1
MATCH edge = (:CdaCircRNA)-[finding:ASSOCIATED_WITH]->(disease)
WITH edge, finding ORDER BY size(finding.evidence) DESC LIMIT 1
UNWIND finding.evidence AS id
MATCH (row:CdaEvidence {id: id})
OPTIONAL MATCH paper = (row)-[:CDA_REPORTED_IN]->(:CdaPublication)
RETURN edge, row, paper

// Where the models agree
// Pairs that several models put in a disease's top ten.
WITH '' AS wanted
MATCH (circrna:CdaCircRNA)-[predicted]->(disease:CdaDisease)
WHERE type(predicted) STARTS WITH 'PREDICTED_BY_' AND predicted.rank_in_disease <= 10
  AND toLower(disease.name) CONTAINS toLower(wanted)
WITH circrna, disease, collect(predicted.run) AS runs, max(predicted.rank_in_disease) AS worst_rank
WHERE size(runs) > 1
RETURN disease.name AS disease, circrna.name AS circrna, runs, worst_rank
ORDER BY size(runs) DESC, worst_rank, disease LIMIT 50

// Where the models disagree
// Pairs in one model's first three and in no other's top ten.
WITH '' AS wanted
MATCH (circrna:CdaCircRNA)-[predicted]->(disease:CdaDisease)
WHERE type(predicted) STARTS WITH 'PREDICTED_BY_' AND predicted.rank_in_disease <= 10
  AND toLower(disease.name) CONTAINS toLower(wanted)
WITH circrna, disease, collect(predicted) AS predictions
WHERE size(predictions) = 1 AND predictions[0].rank_in_disease <= 3
RETURN disease.name AS disease, circrna.name AS circrna, predictions[0].run AS only_in,
       predictions[0].rank_in_disease AS rank
ORDER BY rank, disease LIMIT 50

// The best-known circRNAs
// Those with the most diseases. Models favour them, because papers do.
WITH '' AS wanted
MATCH (circrna:CdaCircRNA)-[finding:ASSOCIATED_WITH]->()
WHERE toLower(circrna.name + ' ' + circrna.id) CONTAINS toLower(wanted)
RETURN circrna.name AS circrna, circrna.id AS id, count(*) AS diseases,
       count(CASE finding.direction WHEN 'up' THEN 1 END) AS up,
       count(CASE finding.direction WHEN 'down' THEN 1 END) AS down
ORDER BY diseases DESC, id LIMIT 25
