"""The catalogue of reports, and their table, JSON, CSV and Markdown forms."""
