"""Which project is this, and whose record is this? docs/identity.md has the rules."""
