-- The made-up database that the manual's examples are run on.
CREATE TABLE customers (id serial PRIMARY KEY, full_name text NOT NULL, email text NOT NULL UNIQUE);
CREATE TABLE orders (
    id serial PRIMARY KEY, customer_id int NOT NULL REFERENCES customers, total numeric(8, 2), note text
);
INSERT INTO customers (full_name, email) VALUES
    ('Priya Raghunathan', 'priya.r@corp.test'), ('Tomasz Wisniewski', 'tomasz@mail.test');
INSERT INTO orders (customer_id, total, note) VALUES
    (1, 42.50, 'Leave it with Tomasz Wisniewski next door'), (2, 18.00, NULL), (1, 7.25, 'Gift wrap, please');
