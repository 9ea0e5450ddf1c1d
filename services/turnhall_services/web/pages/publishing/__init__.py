"""Writes tournaments as a static site, from the live site's own handlers and templates."""
