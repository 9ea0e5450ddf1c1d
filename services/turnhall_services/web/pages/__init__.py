"""The HTML pages. A handler takes a `Visit`, runs in a thread, and returns a response."""
