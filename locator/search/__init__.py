"""Words, embedders and the vector store, shared by every kind of search."""
