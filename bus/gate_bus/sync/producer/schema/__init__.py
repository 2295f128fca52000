"""The source's definitions, as pg_dump writes them."""
