-- Times are seconds since the epoch. `record` and `body` are JSON.

CREATE TABLE conversations (
    id TEXT PRIMARY KEY,
    session INTEGER NOT NULL,
    bot TEXT NOT NULL,
    channel TEXT NOT NULL,
    status TEXT NOT NULL,
    started REAL NOT NULL,
    updated REAL NOT NULL,
    window_start INTEGER NOT NULL,
    requests INTEGER NOT NULL,
    due REAL,
    record TEXT NOT NULL
);
CREATE INDEX conversations_due ON conversations (due) WHERE due IS NOT NULL;
CREATE INDEX conversations_updated ON conversations (updated);
CREATE INDEX conversations_asking ON conversations (started, requests) WHERE requests > 0;

CREATE TABLE ended_sessions (
    conversation TEXT NOT NULL,
    session INTEGER NOT NULL,
    bot TEXT NOT NULL,
    channel TEXT NOT NULL,
    status TEXT NOT NULL,
    started REAL NOT NULL,
    updated REAL NOT NULL,
    PRIMARY KEY (conversation, session)
) WITHOUT ROWID;
CREATE INDEX ended_sessions_updated ON ended_sessions (updated);

CREATE VIEW sessions AS
SELECT id AS conversation, session, bot, channel, status, started, updated
FROM conversations WHERE started > 0 AND channel != ''
UNION ALL
SELECT * FROM ended_sessions;

CREATE TABLE events (
    conversation TEXT NOT NULL,
    session INTEGER NOT NULL,
    position INTEGER NOT NULL,
    body TEXT NOT NULL,
    PRIMARY KEY (conversation, session, position)
);

CREATE TABLE seen (key TEXT PRIMARY KEY, at REAL NOT NULL) WITHOUT ROWID;
CREATE INDEX seen_at ON seen (at);

CREATE TABLE inbox (
    number INTEGER PRIMARY KEY,
    key TEXT NOT NULL UNIQUE,
    conversation TEXT NOT NULL,
    at REAL NOT NULL,
    body TEXT NOT NULL
);
CREATE INDEX inbox_conversation ON inbox (conversation);
CREATE TRIGGER inbox_seen AFTER INSERT ON inbox
BEGIN
    INSERT OR IGNORE INTO seen VALUES (new.key, new.at);
END;

CREATE TABLE outbox (
    conversation TEXT NOT NULL,
    number INTEGER NOT NULL,
    body TEXT NOT NULL,
    PRIMARY KEY (conversation, number)
) WITHOUT ROWID;

CREATE TABLE links (
    key TEXT PRIMARY KEY,
    conversation TEXT NOT NULL,
    session INTEGER NOT NULL,
    body TEXT NOT NULL
) WITHOUT ROWID;
CREATE INDEX links_conversation ON links (conversation);

CREATE TABLE audit (
    id TEXT NOT NULL,
    at REAL NOT NULL,
    session TEXT NOT NULL,
    request TEXT NOT NULL,
    subject TEXT NOT NULL,
    outcome TEXT NOT NULL,
    actor TEXT NOT NULL,
    reference TEXT NOT NULL,
    PRIMARY KEY (at, id)
) WITHOUT ROWID;
