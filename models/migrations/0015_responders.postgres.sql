-- The statistics of who answered start with the responses that are already stored.
INSERT INTO inbox_responder_days (day, name, responses, first_responses, late, response_ms)
SELECT day, author, count(*), count(*) FILTER (WHERE is_first), 0, coalesce(sum(took) FILTER (WHERE is_first), 0)
FROM (
    SELECT to_char(r.created_at AT TIME ZONE 'UTC', 'YYYY-MM-DD') AS day, r.author,
        r.seq = (SELECT min(seq) FROM inbox_responses WHERE message_id = r.message_id) AS is_first,
        CAST(extract(epoch FROM r.created_at - m.received_at) * 1000 AS BIGINT) AS took
    FROM inbox_responses AS r JOIN inbox_messages AS m ON m.id = r.message_id
) AS each_response
GROUP BY day, author;
