"""What is never read, and what is removed before anything is stored."""
