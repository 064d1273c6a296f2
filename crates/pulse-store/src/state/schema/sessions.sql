-- One conversation with a model. A subagent or a branch has its own, under its session's id.
-- Times are milliseconds since 1970.
CREATE TABLE conversations (
    id INTEGER PRIMARY KEY,
    project TEXT NOT NULL,
    runtime TEXT NOT NULL,
    session TEXT NOT NULL,
    subagent TEXT NOT NULL,
    branch TEXT NOT NULL,
    repo TEXT,
    started_at INTEGER NOT NULL,
    seen_at INTEGER NOT NULL,
    ended_at INTEGER,
    delivered_at INTEGER,
    delivered_bytes INTEGER,
    map_over_budget INTEGER NOT NULL DEFAULT 0,
    UNIQUE (session, runtime, project, subagent, branch)
);

-- The ledger: what the model still holds of each subject.
CREATE TABLE deliveries (
    conversation INTEGER NOT NULL,
    subject TEXT NOT NULL,
    revision TEXT NOT NULL,
    PRIMARY KEY (conversation, subject)
) WITHOUT ROWID;
