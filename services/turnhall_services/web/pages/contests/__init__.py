"""A contest's pages: for its teams, and for whoever manages it."""
