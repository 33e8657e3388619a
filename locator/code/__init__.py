"""The code index: walk, chunk, store, rank."""
