"""Backup, and one memory across machines."""
