//! The built-in tools. The doc comments on their argument types are the descriptions that the model
//! sees.

pub(crate) mod bash;
mod clarify;
mod files;
mod grep;
pub(crate) mod run_js;
mod tavily;
mod text_file;

use std::sync::Arc;

use async_trait::async_trait;
use pulse_base::Result;

use crate::plugin::{Plugin, Registry};
use crate::workspace::AgentWorkspace;

pub(crate) struct BuiltIn(pub(crate) Arc<AgentWorkspace>);

#[async_trait]
impl Plugin for BuiltIn {
    fn name(&self) -> &str {
        "tools"
    }

    async fn initialize(&self, registry: &mut Registry) -> Result<()> {
        registry.add_typed::<files::Read>();
        registry.add_typed::<files::Write>();
        registry.add_typed::<files::Edit>();
        registry.add_typed::<grep::Grep>();
        registry.add_typed::<files::List>();
        registry.add_typed::<bash::Bash>();
        registry.add_typed::<crate::frontend::Question>();
        registry.add_typed::<run_js::RunJs>();
        if self.0.variables.get(tavily::KEY).is_some() {
            registry.add_typed::<tavily::Search>();
        }
        Ok(())
    }
}
