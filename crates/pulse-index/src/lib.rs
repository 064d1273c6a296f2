//! Walking, incremental indexing, query analysis and ranking.
