use super::*;
use serde_json::json;
impl Index {
    pub fn dump(&self, query: &Query, options: &SearchOptions) -> serde_json::Value {
        let view = View::new(self, &options.viewpoint);
        let s = shortlist::draw_up(&view, query, options).unwrap();
        let c = evidence::gather(&view, &s, query, options).unwrap();
        let q = &s.question;
        json!({"n": q.files, "fb": q.file_bytes, "cb": q.chunk_bytes,
          "factors": rank::role_factors(&query.intent),
          "all": query.terms.iter().map(|t| json!([t.text,t.is_topical,t.stands_alone,t.in_headline])).collect::<Vec<_>>(),
          "terms": q.terms.iter().map(|s| json!({"t": s.term.text, "count": s.term.count, "head": s.term.in_headline, "id": s.term.is_identifier, "alone": s.term.stands_alone, "joined": s.term.is_joined, "topical": s.term.is_topical, "df": s.holders})).collect::<Vec<_>>(),
          "cands": c.iter().zip(&s.files).map(|(c, seen)| json!({"repo": c.repo, "path": c.path, "role": c.role as u8, "len": c.length, "named": c.named,
              "spans": c.spans.iter().map(|s| (s.first_line, s.bytes)).collect::<Vec<_>>(),
              "hits": c.terms.iter().enumerate().filter(|(_, o)| o.in_path || !o.in_text.is_empty()).map(|(i, o)| json!([i, o.in_text, o.in_path, o.in_names, o.declared])).collect::<Vec<_>>(), "doc": seen.doc})).collect::<Vec<_>>()})
    }
}
