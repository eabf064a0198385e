-- name: write
-- $1 is a JSON array of rows, each a statement's name and then its arguments.
INSERT INTO batch SELECT json_extract(value, '$[0]'), value FROM json_each($1);

-- name: receive
-- The inbox's trigger adds the key to `seen`.
INSERT INTO inbox (key, conversation, at, body)
SELECT $1, $2, $3, $4 WHERE NOT EXISTS (SELECT 1 FROM seen WHERE key = $1);

-- name: save_conversation
-- A record shrinks when its run ends. Replacing the row packs it; updating would leave the gap.
REPLACE INTO conversations (
    id, session, bot, channel, status, started, updated, alias, name, reference, waits,
    window_start, requests, due, record, person, queue
)
VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15, $16, $17);

-- name: load
-- Everything that the conversations in the JSON array $1 need, or the body of a shared row that is
-- claimed in its own right. CROSS JOIN fixes the join order.
WITH wanted (id) AS (SELECT value FROM json_each($1))
SELECT id, 'record', 0, record, person, NULL FROM wanted CROSS JOIN conversations USING (id)
UNION ALL
SELECT c.id, 'shared', 0, body, s.id, NULL
FROM wanted CROSS JOIN conversations AS c USING (id) CROSS JOIN shared AS s
WHERE s.person IN (c.person, '') AND s.prefix = substr(c.id, 1, 4)
UNION ALL
SELECT id, 'shared', 0, body, id, NULL FROM wanted CROSS JOIN shared USING (id)
UNION ALL
SELECT id, 'event', position, body, NULL, NULL
FROM wanted CROSS JOIN conversations AS c USING (id) CROSS JOIN events AS e
WHERE e.conversation = id AND e.session = c.session AND position >= window_start
UNION ALL
SELECT id, 'input', number, body, key, at FROM wanted CROSS JOIN inbox ON conversation = id
UNION ALL
SELECT id, 'letter', number, body, NULL, NULL FROM wanted CROSS JOIN outbox ON conversation = id;

-- name: shared_rows
SELECT shared.id, body FROM json_each($1) CROSS JOIN shared ON shared.id = value;

-- name: erase_files
-- Deleting a row can move its neighbours, and `secure_delete` misses the copies that a move leaves.
UPDATE files SET data = zeroblob(length(data)) WHERE conversation = $1 AND session <= $2;
DELETE FROM files WHERE conversation = $1 AND session <= $2;

-- name: purge_files
-- This and the next overwrite first, for the same reason.
UPDATE files SET data = zeroblob(length(data))
WHERE conversation = $1 AND session = $2 AND position < $3;
DELETE FROM files WHERE conversation = $1 AND session = $2 AND position < $3;

-- name: drop_file
UPDATE files SET data = zeroblob(length(data)) WHERE conversation = $1 AND id = $2;
DELETE FROM files WHERE conversation = $1 AND id = $2;
