"""Answers as text, shared by the front ends."""
