"""Other ways to find the right file. Each ranks a corpus's files for each of its queries."""
