-- The files that a conversation has read or edited. `position` rises with each use, and
-- `in_context` becomes 0 when the conversation is compacted or cleared.
CREATE TABLE working_set (
    conversation INTEGER NOT NULL,
    repo TEXT NOT NULL,
    path TEXT NOT NULL,
    edited INTEGER NOT NULL,
    position INTEGER NOT NULL,
    in_context INTEGER NOT NULL,
    PRIMARY KEY (conversation, repo, path)
) WITHOUT ROWID;
