// A pair has one CDA_SAME_AS, which lists the rules that made it.

// name: labels
CALL db.labels() YIELD label
RETURN collect(label) AS label

// name: properties
MATCH (node:%label)
WITH node LIMIT $limit
UNWIND keys(node) AS key
RETURN collect(DISTINCT key) AS key

// name: entities
MATCH (node:%label)
WHERE node.cda_digest IS NOT NULL
RETURN collect(node.id) AS id,
       collect(coalesce(node.name, node.id)) AS name,
       collect(coalesce(node.species, '')) AS species,
       collect(coalesce(node.aliases, []) + coalesce(node.xrefs, []) + coalesce(node.name, [])) AS spellings

// name: scan
// One pass and no index. The key is `coarse` of exchange/sieve.py. PrimeKG's groups all pass.
MATCH (node:%label)
WITH node LIMIT $limit
WITH node, node.%property AS value
WHERE value IS NOT NULL
WITH count(*) AS total, collect(CASE WHEN any(item IN [] + value WHERE
       any(text IN split(toLower(toStringOrNull(item)), '|') WHERE $keys[
         replace(replace(replace(replace(replace(replace(
           last(split(replace(replace(text, '/', ':'), '=', ':'), ':')),
         ' ', ''), '-', ''), '_', ''), ',', ''), "'", ''), '\u2019', '')] IS NOT NULL))
       OR ($grouped AND node.node_source = 'MONDO_grouped') THEN node END) AS nodes
RETURN total, [node IN nodes WHERE node.cda_digest IS NULL | [
         elementId(node),
         reduce(texts = [], item IN [] + node.%property | texts + coalesce(split(toStringOrNull(item), '|'), [])),
         coalesce(toStringOrNull(node[$source]), ''),
         coalesce(toStringOrNull(coalesce(node.symbol, node.name, node.node_name)), ''),
         coalesce(toStringOrNull(head([] + coalesce(node.in_taxon, node.taxon, node.species, node.organism))), '')
       ]] AS nodes

// name: rules
MATCH (rule:CdaLinkRule)
WHERE rule.cda_digest IS NOT NULL
RETURN rule.label AS label, rule.property AS property, rule.kind AS kind,
       coalesce(rule.namespace, '') AS namespace
ORDER BY rule.id

// name: linked
MATCH (entity:%label)-[link:CDA_SAME_AS]->(other)
WHERE $rule IN link.rules
RETURN collect([entity.id, elementId(other)]) AS pair, collect(elementId(link)) AS link

// name: add
UNWIND $rows AS row
MATCH (entity:%label {id: row[0]})
MATCH (other) WHERE elementId(other) = row[1]
MERGE (entity)-[link:CDA_SAME_AS]->(other)
WITH link, coalesce(link.rules, []) AS rules
SET link.rules = [rule IN rules WHERE rule < $rule] + $rule + [rule IN rules WHERE rule > $rule]

// name: withdraw
UNWIND $rows AS id
MATCH ()-[link]->() WHERE elementId(link) = id
SET link.rules = [rule IN link.rules WHERE rule <> $rule]
WITH link WHERE size(link.rules) = 0
DELETE link
