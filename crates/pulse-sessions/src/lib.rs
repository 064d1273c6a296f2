//! Agents' sessions: logs, readers, audit, cost and analysis.
