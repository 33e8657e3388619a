"""SQLite databases, locks and safe file writes."""
