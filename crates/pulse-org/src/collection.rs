//! How common a query's terms are among the files that its candidates were chosen from.

use opensearch::{SearchParts, TermvectorsParts};
use pulse_base::Result;
use pulse_index::{Collection, Query, TextSize};
use serde_json::{Value, json};

use crate::queries::FIELDS;
use crate::{Fetched, Narrowing, Reader};

impl Reader<'_> {
    /// `best` is the best candidate.
    pub fn collection(&self, query: &Query, only: Narrowing, best: &Fetched) -> Result<Collection> {
        let terms: Vec<_> = query.weighted_terms().into_iter().map(|(term, _)| term).collect();
        match only.repo {
            Some(_) => self.count_in_repository(&terms, only, best),
            None => self.estimate_from_shard(&terms, best),
        }
    }

    /// A word that is rare in the organisation may be in every file of one repository.
    fn count_in_repository(
        &self,
        terms: &[&str],
        only: Narrowing,
        best: &Fetched,
    ) -> Result<Collection> {
        let has = |term| FIELDS.map(|(field, _)| json!({"term": {field: term}}));
        let filters = only.filters().chain([json!({"term": {"type": "document"}})]);
        let request = json!({
            "query": {"bool": {"filter": filters.collect::<Vec<_>>()}},
            "size": 0,
            "track_total_hits": true,
            "aggs": {
                "bytes": {"sum": {"field": "bytes"}},
                "terms": {"filters": {"filters": terms.iter().flat_map(has).collect::<Vec<_>>()}},
            },
        });
        let (cluster, index, routing) = (self.cluster, [best.index.as_str()], [best.repo.as_str()]);
        let reply: Value = cluster.success(cluster.send(|| {
            cluster
                .client
                .search(SearchParts::Index(&index))
                .routing(&routing)
                .body(&request)
                .send()
        })?)?;
        let totals = &reply["aggregations"];
        let doc_freq = |bucket: usize| count(&totals["terms"]["buckets"][bucket]["doc_count"]);
        let doc_freqs = terms.iter().enumerate().map(|(position, &term)| {
            (
                term.to_owned(),
                std::array::from_fn(|field| doc_freq(position * FIELDS.len() + field)),
            )
        });
        Ok(Collection {
            files: count(&reply["hits"]["total"]["value"]),
            size: TextSize::Bytes(totals["bytes"]["value"].as_f64().unwrap_or_default() as u64),
            doc_freqs: doc_freqs.collect(),
        })
    }

    /// Counting would visit every document, but a shard keeps these totals.
    fn estimate_from_shard(&self, terms: &[&str], best: &Fetched) -> Result<Collection> {
        let text = terms.join(" ");
        let request = json!({
            "doc": {"terms": {"text": text, "path": text, "names": text, "declared": text}},
            "fields": FIELDS.map(|(field, _)| field),
            "term_statistics": true,
            "positions": false,
            "offsets": false,
        });
        let cluster = self.cluster;
        let reply: Value = cluster.success(cluster.send(|| {
            let vectors = cluster.client.termvectors(TermvectorsParts::Index(&best.index));
            vectors.routing(best.repo.as_str()).body(&request).send()
        })?)?;
        let field = |name: &str| &reply["term_vectors"][name];
        let doc_freqs =
            |term: &str| FIELDS.map(|(name, _)| count(&field(name)["terms"][term]["doc_freq"]));
        let totals = &field("terms.text")["field_statistics"];
        Ok(Collection {
            files: count(&totals["doc_count"]),
            size: TextSize::Terms(totals["sum_ttf"].as_u64().unwrap_or_default()),
            doc_freqs: terms.iter().map(|&term| (term.to_owned(), doc_freqs(term))).collect(),
        })
    }
}

fn count(number: &Value) -> u32 {
    number.as_u64().unwrap_or_default() as u32
}
