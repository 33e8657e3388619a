"""Commits, blame, and the links from commits to conversations."""
