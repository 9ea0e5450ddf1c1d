"""How calls reach the services: who may make them, and how they fail."""
