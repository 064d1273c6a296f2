-- What the developer and their agents did: commands, saves and changes of focus.
CREATE TABLE activity (
    id          INTEGER PRIMARY KEY,
    project     TEXT NOT NULL,
    repo        TEXT NOT NULL,
    at          INTEGER NOT NULL, -- milliseconds since 1970
    kind        TEXT NOT NULL,
    source      TEXT NOT NULL,
    subject     TEXT NOT NULL,    -- a command line, or a path in the repository
    checkout    TEXT NOT NULL,
    -- The rest is for commands. The output comes last, so that reading heat never pages it in.
    folder      TEXT,
    exit_code   INTEGER,
    duration_ms INTEGER,
    run_key     TEXT,             -- equal for the same command in the same place
    resolved_at INTEGER,
    signature   TEXT,             -- equal for failures of the same thing
    summary     TEXT,
    places      TEXT,             -- JSON: the files and lines that the command named
    output      TEXT
) STRICT;

CREATE INDEX activity_by_time ON activity (project, at);
CREATE INDEX activity_unresolved ON activity (project, run_key)
    WHERE kind = 'command_failed' AND resolved_at IS NULL;
CREATE INDEX activity_with_output ON activity (id) WHERE output IS NOT NULL;
