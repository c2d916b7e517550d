-- The statistics of who answered start with the responses that are already stored.
INSERT INTO inbox_responder_days (day, name, responses, first_responses, late, response_ms)
SELECT day, author, count(*), count(*) FILTER (WHERE is_first), 0, coalesce(sum(took) FILTER (WHERE is_first), 0)
FROM (
    SELECT substr(r.created_at, 1, 10) AS day, r.author,
        r.seq = (SELECT min(seq) FROM inbox_responses WHERE message_id = r.message_id) AS is_first,
        CAST(round((julianday(r.created_at) - julianday(m.received_at)) * 86400000) AS INTEGER) AS took
    FROM inbox_responses AS r JOIN inbox_messages AS m ON m.id = r.message_id
) AS each_response
GROUP BY day, author;
