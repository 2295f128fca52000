"""Following the source's schema. Every statement that makes or drops one of its objects is pg_dump's."""
