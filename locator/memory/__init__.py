"""Reviewed project memory, anchored to code."""
