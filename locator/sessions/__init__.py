"""Conversations with coding agents: one turn model, one reader an agent, the store."""
