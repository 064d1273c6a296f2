//! `tavily`: web search, offered only when the user has a key for it.

use std::time::Duration;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;
use url::Url;

use crate::engine::Run;
use crate::http;
use crate::tool::{ToolError, ToolOutput, Typed};

pub(super) const KEY: &str = "TAVILY_API_KEY";
const SERVICE: &str = "https://api.tavily.com";
const TIMEOUT: Duration = Duration::from_secs(60);
const DEFAULT_RESULTS: u8 = 5;
const MAX_RESULTS: u8 = 20;

/// Search the web.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(super) struct Search {
    query: String,
    /// 5, if left out.
    max_results: Option<u8>,
}

#[derive(Deserialize)]
struct Answer {
    results: Vec<Page>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Page {
    title: String,
    url: String,
    content: String,
}

impl Typed for Search {
    const NAME: &str = "tavily";

    async fn act(self, run: &Run<'_>) -> ToolOutput {
        let workspace = run.workspace();
        // Never read from `.env`, so that a repository cannot redirect the key.
        let service = workspace.env.var("TAVILY_API_URL").unwrap_or(SERVICE).trim_end_matches('/');
        let url = Url::parse(&format!("{service}/search")).map_err(ToolError::new)?;
        let max_results = self.max_results.unwrap_or(DEFAULT_RESULTS).clamp(1, MAX_RESULTS);
        let request = http::client(&url)?
            .post(url)
            .bearer_auth(workspace.variables.get(KEY).unwrap_or_default())
            .json(&json!({"query": self.query, "max_results": max_results}));
        let answer: Answer =
            serde_json::from_str(&http::fetch(request, TIMEOUT).await?).map_err(ToolError::new)?;
        let show = |Page { title, url, content }| format!("{title}\n{url}\n{content}");
        Ok(answer.results.into_iter().map(show).collect::<Vec<_>>().join("\n\n"))
    }
}
