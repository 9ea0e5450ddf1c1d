"""A package, so that its shared hall stops after its last test."""
