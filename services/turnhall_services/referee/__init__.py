"""The referee: it alone decides what a move does."""
