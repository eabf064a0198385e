-- A replica holds its advisory lock exclusively, so pg_try_advisory_xact_lock_shared(replica) is
-- true just when that replica is gone.

-- name: lock_schema
SELECT pg_advisory_xact_lock(hashtextextended('bots schema ' || current_schema(), 0));

-- name: survey
SELECT current_schema(), current_setting('server_encoding'),
    array(SELECT tablename::text FROM pg_tables WHERE schemaname = current_schema()),
    current_setting('transaction_read_only')::bool,
    has_schema_privilege(current_schema(), 'CREATE');

-- name: join
-- The second lock tells others which schema this replica serves.
SELECT pg_advisory_lock($1), pg_advisory_lock_shared(hashtext(current_schema()), 0);

-- name: served
-- A replica of release 1.0.0 does not tell its schema, so it counts for all of them.
SELECT EXISTS (
    SELECT FROM pg_locks JOIN pg_stat_activity USING (pid)
    WHERE locktype = 'advisory' AND application_name = 'bots replica'
        AND datname = current_database()
    GROUP BY pid
    HAVING bool_or(mode = 'ExclusiveLock')
        AND bool_and(objsubid = 1 OR classid = hashtext(current_schema())::oid)
);

-- name: lead
SELECT pg_try_advisory_lock(hashtextextended('bots job ' || current_schema() || $1, 0));

-- name: heartbeat
-- Also ends the transactions of replicas that froze in the middle of a statement, where none of
-- PostgreSQL's timeouts reaches.
SELECT count(pg_terminate_backend(pid)) FROM pg_stat_activity
WHERE application_name = 'bots replica' AND datname = current_database() AND usename = current_user
    AND wait_event_type = 'Client' AND xact_start < now() - make_interval(secs => $1)
    AND query_start < now() - make_interval(secs => $1);

-- name: receive
-- Takes a column in each array. Keys go in sorted, so two replicas given the same ones cannot
-- deadlock. Then each owner other than replica $5 is told.
WITH given AS (
    SELECT DISTINCT ON (key) *
    FROM unnest($1::text[], $2::text[], $3::float8[], $4::text[])
        WITH ORDINALITY AS given (key, conversation, at, body, place)
    ORDER BY key, place
), fresh AS (
    INSERT INTO seen SELECT key, at FROM given ORDER BY key ON CONFLICT DO NOTHING RETURNING key
), stored AS (
    INSERT INTO inbox (key, conversation, at, body)
    SELECT key, conversation, at, body FROM given JOIN fresh USING (key) ORDER BY place
    ON CONFLICT DO NOTHING RETURNING conversation
)
SELECT pg_notify('bots_' || replica, conversation) FROM claims
WHERE conversation IN (SELECT conversation FROM stored) AND replica != $5;

-- name: claim
-- Replica $2 may always claim its own again, so a lost reply strands nothing. It takes a dead
-- replica's only if $3.
WITH taken AS (
    UPDATE claims SET replica = $2, epoch = DEFAULT
    WHERE conversation IN (
        SELECT conversation FROM claims
        WHERE conversation = ANY($1)
            AND (replica = $2 OR $3 AND pg_try_advisory_xact_lock_shared(replica))
        FOR UPDATE SKIP LOCKED
    )
    RETURNING conversation, epoch
), made AS (
    INSERT INTO claims (conversation, replica)
    SELECT id, $2 FROM unnest($1::text[]) AS id
    WHERE NOT EXISTS (SELECT FROM claims WHERE conversation = id) ORDER BY id
    ON CONFLICT DO NOTHING RETURNING conversation, epoch
)
SELECT * FROM taken UNION ALL SELECT * FROM made;

-- name: load
-- Runs after `claim` and apart from it, so that it sees the last owner's last commit.
SELECT id, 'record', 0, record, person, NULL::float8 FROM conversations WHERE id = ANY($1)
UNION ALL
SELECT c.id, 'shared', 0, body, s.id, NULL FROM conversations AS c JOIN shared AS s
    ON s.person = ANY(ARRAY[c.person, '']) AND s.prefix = substr(c.id, 1, 4)
WHERE c.id = ANY($1)
UNION ALL
SELECT id, 'shared', 0, body, id, NULL FROM shared WHERE id = ANY($1)
UNION ALL
SELECT id, 'event', position, body, NULL, NULL FROM conversations AS c JOIN events AS e
    ON e.conversation = id AND e.session = c.session AND position >= window_start
WHERE id = ANY($1)
UNION ALL
SELECT conversation, 'input', number, body, key, at FROM inbox WHERE conversation = ANY($1)
UNION ALL
SELECT conversation, 'letter', number, body, NULL, NULL FROM outbox WHERE conversation = ANY($1);

-- name: fence
-- The row locks keep the claims where they are until the transaction ends.
SELECT conversation, epoch FROM claims WHERE conversation = ANY($1) AND replica = $2
ORDER BY conversation FOR UPDATE;

-- name: release
DELETE FROM claims WHERE conversation = $1 AND epoch = $2;

-- name: due
-- Leaves out the claims of live replicas other than $4. Any other claim is due, so none lingers.
SELECT id, max(mail) FROM (
    SELECT conversation AS id, 1 AS mail FROM inbox
    UNION ALL
    SELECT id, 0 FROM conversations WHERE due <= $2
    UNION ALL
    SELECT conversation, 0 FROM claims
) AS found LEFT JOIN claims ON conversation = id
WHERE substr(id, 1, 4) = $1
    AND (replica IS NULL OR replica = $4 OR pg_try_advisory_xact_lock_shared(replica))
GROUP BY id ORDER BY max(mail) DESC LIMIT $3;

-- name: take_paces
-- Counts a call against every limit or against none, and gives the wait for each. A slot that is
-- further off than any call or pause could have put it is from before the clock stepped back.
WITH locked AS (SELECT key, slot FROM paces WHERE key = ANY($1::text[]) ORDER BY key FOR UPDATE),
asked AS (
    SELECT asked.*, slot, date_part('epoch', clock_timestamp()) AS at
    FROM unnest($1::text[], $2::float8[], $3::float8[], $4::float8[])
        WITH ORDINALITY AS asked (key, step, burst, furthest, number)
    LEFT JOIN locked USING (key)
),
used AS (
    SELECT *, CASE WHEN slot - at BETWEEN 0 AND furthest THEN slot - at ELSE 0 END AS owed
    FROM asked
),
waits AS (SELECT *, greatest(0, owed - (burst - 1) * step) AS wait FROM used),
taken AS (
    INSERT INTO paces SELECT key, at + owed + step FROM waits
    WHERE NOT EXISTS (SELECT FROM waits WHERE wait > 0) ORDER BY key
    ON CONFLICT (key) DO UPDATE SET slot = excluded.slot
)
SELECT wait FROM waits ORDER BY number;

-- name: pause_pace
INSERT INTO paces VALUES ($1, date_part('epoch', clock_timestamp()) + $2)
ON CONFLICT (key) DO UPDATE SET slot = greatest(paces.slot, excluded.slot);

-- name: forget_keys
WITH spent AS (DELETE FROM paces WHERE slot < date_part('epoch', now()))
DELETE FROM seen WHERE at < $1;

-- name: count
INSERT INTO counts VALUES ($1, $2, 1) ON CONFLICT (key) DO UPDATE SET
    count = CASE WHEN abs($2 - counts.began) < $3 THEN counts.count + 1 ELSE 1 END,
    began = CASE WHEN abs($2 - counts.began) < $3 THEN counts.began ELSE $2 END
RETURNING count;

-- name: forget_counts
DELETE FROM counts WHERE began < $1;

-- name: shared_rows
SELECT id, body FROM shared WHERE id = ANY($1);

-- name: resume_inbox
SELECT setval(pg_get_serial_sequence('inbox', 'number'), max(number)) FROM inbox;
