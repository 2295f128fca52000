"""A made-up bank, the demo, and a throwaway Postgres to run them on."""
