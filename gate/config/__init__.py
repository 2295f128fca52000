"""The redactor's config file: its model, loading and editing."""
