"""The views, one module each. Each lists its `ROUTES`."""
