"""Postgres itself: connections, the catalog, COPY, migrations and a throwaway server."""
