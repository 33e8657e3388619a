"""The locator language server."""
