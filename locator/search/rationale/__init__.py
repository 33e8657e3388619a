"""The one chooser of passages: which sentences of a conversation or a message give the reason."""
