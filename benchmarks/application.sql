-- An invented application around customers.sql: 200 more tables of 24 to 30 columns. As in a real one, few are
-- large: table k has n / k rows. Each refers to the customers and to a smaller table. One in four repeats a
-- customer's details, one in five has notes, and one in ten has JSON.
SELECT format($$
CREATE TABLE records_%1$s AS
SELECT g::bigint AS id, c.id AS customer_id, 1 + h %% %3$s AS parent_id, md5(g || '.%1$s')::uuid AS uuid,
  (ARRAY['draft', 'open', 'paid', 'closed'])[1 + h %% 4]::varchar(16) AS status,
  (ARRAY['web', 'store', 'partner'])[1 + h %% 3]::varchar(16) AS channel,
  (ARRAY['USD', 'EUR', 'GBP'])[1 + h / 3 %% 3]::varchar(3) AS currency, ('SKU-' || h %% 5000)::varchar(20) AS sku,
  h %% 20 AS quantity, h %% 7 AS priority, h %% 100 AS position, 1 + h %% 5 AS version,
  (h %% 90000 / 100.0)::numeric(12, 2) AS subtotal, (h %% 9000 / 100.0)::numeric(12, 2) AS tax,
  (h %% 99000 / 100.0)::numeric(12, 2) AS total, nullif(h %% 4, 0)::numeric(5, 2) AS discount,
  h %% 1000 / 8.0::float8 AS score, h %% 2 = 0 AS is_active, h %% 9 = 0 AS is_archived, h %% 5 = 0 AS is_flagged,
  date '2024-01-01' + (h %% 700)::int AS due_on, c.created_at, c.created_at + h %% 9999 * interval '1 min' AS updated_at,
  CASE WHEN h %% 50 = 0 THEN c.created_at + interval '1 year' END AS deleted_at
  %4$s %5$s %6$s
FROM generate_series(1, %2$s) g, LATERAL (SELECT hashint4(g * 256 + %1$s)::bigint & 2147483647 AS h) hashed
JOIN customers c ON c.id = 1 + h %% %7$s;
ALTER TABLE records_%1$s ADD PRIMARY KEY (id), ADD UNIQUE (uuid), ADD FOREIGN KEY (customer_id) REFERENCES customers,
  ADD FOREIGN KEY (parent_id) REFERENCES records_%8$s;
CREATE INDEX ON records_%1$s (customer_id)$$,
  k, :n / k, :n / least(2 * k, 200),
  CASE WHEN k % 4 = 0 THEN $$, c.first_name || ' ' || c.last_name AS contact_name, c.email, c.phone, c.street$$ END,
  CASE WHEN k % 5 = 0 THEN $$, CASE h % 4
      WHEN 0 THEN c.first_name || ' ' || c.last_name || ' asked us to write to ' || c.email || ' about item ' || g || '.'
      WHEN 1 THEN 'Item ' || g || ' was checked and packed, and it leaves with the next van.' END AS notes$$ END,
  CASE WHEN k % 10 = 0 THEN $$, jsonb_build_object('email', c.email, 'attempts', h % 3, 'source', 'api') AS payload$$ END,
  :n, least(2 * k, 200))
FROM generate_series(200, 1, -1) k
\gexec
