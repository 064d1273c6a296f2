-- Which session or agent holds which files of a working tree, and until when.
CREATE TABLE claims (
    id INTEGER PRIMARY KEY,
    tree TEXT NOT NULL,
    pattern TEXT NOT NULL,
    holder TEXT NOT NULL,
    process INTEGER,
    taken_at INTEGER NOT NULL,
    expires_at INTEGER NOT NULL,
    UNIQUE (tree, pattern, holder)
) STRICT;
