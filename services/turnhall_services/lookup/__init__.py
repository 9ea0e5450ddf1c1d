"""From a name in a request to the stored thing: a version, a ruleset, a tournament or a match."""
