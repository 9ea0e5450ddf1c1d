"""The move generator."""
