-- Statements that SQLite and PostgreSQL both run. Every write can be repeated without harm.

-- name: consume
DELETE FROM inbox WHERE key = $1;

-- name: save_conversation
INSERT INTO conversations (
    id, session, bot, channel, status, started, updated, alias, name, reference, waits,
    window_start, requests, due, record, person, queue
)
VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15, $16, $17)
ON CONFLICT (id) DO UPDATE SET
    session = excluded.session, channel = excluded.channel, status = excluded.status,
    started = excluded.started, updated = excluded.updated, window_start = excluded.window_start,
    requests = excluded.requests, due = excluded.due, record = excluded.record,
    person = excluded.person, alias = excluded.alias, name = excluded.name,
    reference = excluded.reference, waits = excluded.waits, queue = excluded.queue;

-- name: save_due
UPDATE conversations SET due = $2 WHERE id = $1;

-- name: drop_conversation
DELETE FROM conversations WHERE id = $1;

-- name: end_session
INSERT INTO ended_sessions (
    conversation, session, bot, channel, status, started, updated, person, alias, name, reference
)
VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11) ON CONFLICT DO NOTHING;

-- name: append_event
INSERT INTO events (conversation, session, position, body)
VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING;

-- name: save_letter
INSERT INTO outbox (conversation, number, body) VALUES ($1, $2, $3)
ON CONFLICT (conversation, number) DO UPDATE SET body = excluded.body;

-- name: drop_letter
DELETE FROM outbox WHERE conversation = $1 AND number = $2;

-- name: link
INSERT INTO links (conversation, key, session, body) VALUES ($1, $2, $3, $4)
ON CONFLICT (key) DO UPDATE SET session = excluded.session
WHERE links.conversation = excluded.conversation AND links.session < excluded.session;

-- name: audit
INSERT INTO audit (id, at, session, request, subject, outcome, actor, reference)
VALUES ($1, $2, $3, $4, $5, $6, $7, $8) ON CONFLICT DO NOTHING;

-- name: figure
INSERT INTO figures (at, id, bot, channel, what, subject, outcome, actor, amount)
VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9) ON CONFLICT DO NOTHING;

-- name: save_shared
INSERT INTO shared (id, prefix, person, updated, body) VALUES ($1, $2, $3, $4, $5)
ON CONFLICT (id) DO UPDATE SET updated = excluded.updated, body = excluded.body;

-- name: drop_shared
DELETE FROM shared WHERE id = $1;

-- name: drop_labels
DELETE FROM labels WHERE conversation = $1 AND session = 0;

-- name: purge_words
DELETE FROM labels WHERE conversation = $1 AND session = $2 AND label LIKE 'word:%';

-- name: label
INSERT INTO labels (conversation, session, label) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING;

-- name: purge_events
DELETE FROM events WHERE conversation = $1 AND session = $2 AND position < $3;

-- name: unlink
DELETE FROM links WHERE key = $1;

-- name: erase_events
DELETE FROM events WHERE conversation = $1 AND session <= $2;

-- name: erase_sessions
DELETE FROM ended_sessions WHERE conversation = $1 AND session <= $2;

-- name: erase_links
DELETE FROM links WHERE conversation = $1 AND session <= $2;

-- name: erase_labels
DELETE FROM labels WHERE conversation = $1 AND session BETWEEN 1 AND $2;

-- name: save_file_part
INSERT INTO files (conversation, id, number, session, position, data)
VALUES ($1, $2, $3, $4, $5, $6) ON CONFLICT (conversation, id, number) DO UPDATE SET
    session = excluded.session, position = excluded.position, data = excluded.data;

-- name: upload_file_part
INSERT INTO files (conversation, id, number, session, position, data)
SELECT $1, $2, $3, $4, $5, $6 WHERE NOT EXISTS (SELECT 1 FROM seen WHERE key = $7)
ON CONFLICT (conversation, id, number) DO NOTHING;

-- name: stray_files
SELECT DISTINCT conversation, id FROM files AS f
WHERE NOT EXISTS (SELECT 1 FROM conversations AS c WHERE c.id = f.conversation)
AND NOT EXISTS (SELECT 1 FROM inbox AS i WHERE i.conversation = f.conversation);

-- name: files_of
SELECT id, min(session), sum(length(data)) FROM files WHERE conversation = $1
GROUP BY id ORDER BY min(session), min(position), id;

-- name: drop_file
DELETE FROM files WHERE conversation = $1 AND id = $2;

-- name: purge_files
DELETE FROM files WHERE conversation = $1 AND session = $2 AND position < $3;

-- name: erase_files
DELETE FROM files WHERE conversation = $1 AND session <= $2;

-- name: file_part
SELECT data FROM files WHERE conversation = $1 AND id = $2 AND number = $3;

-- name: forget_keys
DELETE FROM seen WHERE at < $1;

-- name: forget_people
DELETE FROM shared WHERE prefix = $1 AND person != '' AND updated < $2 AND NOT EXISTS (
    SELECT 1 FROM conversations AS c WHERE c.person = shared.person AND substr(c.id, 1, 4) = $1
);

-- name: conversations_of
SELECT id, record FROM conversations WHERE person = $1 ORDER BY updated DESC;

-- name: labelled
SELECT id, record FROM labels JOIN conversations ON id = conversation
WHERE label = $2 AND $1 IN ('', substr(conversation, 1, 4)) ORDER BY updated DESC LIMIT $3;

-- name: next_id
SELECT id FROM conversations WHERE id > $1 ORDER BY id LIMIT 1;

-- name: current_session
SELECT id, session, bot, channel, status, started, updated, person, alias, name, reference
FROM conversations WHERE id = $1;

-- name: inputs
SELECT key, conversation, at, body FROM inbox WHERE conversation = $1 ORDER BY number;

-- name: due
SELECT id, max(mail) FROM (
    SELECT conversation AS id, 1 AS mail FROM inbox
    UNION ALL
    SELECT id, 0 FROM conversations WHERE due <= $2
) AS found
WHERE substr(id, 1, 4) = $1 GROUP BY id ORDER BY max(mail) DESC LIMIT $3;

-- name: record
SELECT record FROM conversations WHERE id = $1;

-- name: linked
SELECT conversation, body FROM links WHERE key = $1;

-- name: links
SELECT body FROM links WHERE conversation = $1 AND session <= $2;

-- name: stale
SELECT conversation, max(session) FROM (
    SELECT id AS conversation, session FROM conversations WHERE updated < $2
    UNION ALL
    SELECT conversation, session FROM ended_sessions WHERE updated < $2
    UNION ALL
    SELECT id, 0 FROM conversations WHERE started > 0 AND started < $2
) AS found
WHERE substr(conversation, 1, 4) = $1 GROUP BY conversation;

-- name: sessions
SELECT * FROM sessions WHERE $1 IN ('', status, waits) OR $1 = 'failed' AND failed
ORDER BY updated DESC LIMIT $2 OFFSET $3;

-- name: search
-- $4 is the last character there is, so each pair of comparisons finds what begins with a text.
-- The index gives the sessions that have the first word, and only those are tried for the others.
WITH others (word) AS (VALUES ($9), ($10), ($11), ($12), ($13)),
found AS (
    SELECT conversation, session FROM labels AS one
    WHERE label >= $8 AND label < $8 || $4 AND NOT EXISTS (
        SELECT 1 FROM others WHERE word != $8 AND NOT EXISTS (
            SELECT 1 FROM labels AS l
            WHERE l.conversation = one.conversation AND l.session = one.session
                AND l.label >= word AND l.label < word || $4
        )
    )
    UNION
    SELECT conversation, session FROM labels WHERE label >= $5 AND label < $5 || $4
    UNION
    SELECT conversation, session FROM sessions
    WHERE conversation >= $6 AND conversation < $6 || 'z' AND (session = $7 OR $7 = 0)
)
SELECT s.* FROM found CROSS JOIN sessions AS s
WHERE s.conversation = found.conversation AND s.session = found.session
    AND ($1 IN ('', status, waits) OR $1 = 'failed' AND failed)
ORDER BY updated DESC LIMIT $2 OFFSET $3;

-- name: search_newest
-- As `search`, but it tries each of the newest thousand sessions, and takes no id.
WITH wanted (word) AS (VALUES ($6), ($7), ($8), ($9), ($10), ($11))
SELECT * FROM (SELECT * FROM sessions ORDER BY updated DESC LIMIT 1000) AS s
WHERE ($1 IN ('', status, waits) OR $1 = 'failed' AND failed) AND NOT EXISTS (
    SELECT 1 FROM wanted WHERE NOT EXISTS (
        SELECT 1 FROM labels AS l
        WHERE l.conversation = s.conversation AND l.session = s.session
            AND (label >= word AND label < word || $4 OR label >= $5 AND label < $5 || $4)
    )
)
ORDER BY updated DESC LIMIT $2 OFFSET $3;

-- name: sessions_of
SELECT * FROM sessions WHERE conversation = $1 ORDER BY session;

-- name: stuck_sessions
-- Work, a timer, an input or a message has been waiting since before $1. This, `records` and
-- `events` also run on schema 1, for `bots doctor`.
SELECT id, session, bot, channel, status, started, updated FROM conversations
WHERE id IN (
    SELECT id FROM conversations WHERE due < $1 AND updated < $1
    UNION SELECT conversation FROM inbox WHERE at < $1
    UNION SELECT conversation FROM outbox
        WHERE (SELECT updated FROM conversations WHERE id = conversation) < $1
)
ORDER BY updated DESC LIMIT $2 OFFSET $3;

-- name: session
SELECT * FROM sessions WHERE conversation = $1 AND session = $2;

-- name: events
SELECT body FROM events WHERE conversation = $1 AND session = $2 AND position >= $3
ORDER BY position;

-- name: asking
-- A row that release 1.0.0 was the last to write has no queue.
SELECT id, queue, CASE WHEN queue = '' THEN record ELSE '' END FROM conversations
WHERE requests > 0 AND $1 IN ('', substr(id, 1, 4));

-- name: totals
-- Every time zone's days begin on a quarter of an hour.
SELECT at / 900 * 900, what, subject, CAST(sum(amount) AS BIGINT) FROM figures
WHERE at >= $2 AND at < $3 AND $1 IN ('', bot) AND what != 'approvals' GROUP BY 1, 2, 3;

-- name: approvals
SELECT * FROM figures WHERE at >= $2 AND at < $3 AND $1 IN ('', bot) AND what = 'approvals';

-- name: records
SELECT id, record FROM conversations
WHERE id > $2 AND substr(id, 1, 4) = $1 ORDER BY id LIMIT $3;

-- name: audit_trail
SELECT id, at, session, request, subject, outcome, actor, reference FROM audit
WHERE at >= $1 ORDER BY at, id;

-- name: depths
SELECT (SELECT count(*) FROM inbox), (SELECT count(*) FROM outbox),
    (SELECT coalesce(sum(requests), 0) FROM conversations WHERE requests > 0);
