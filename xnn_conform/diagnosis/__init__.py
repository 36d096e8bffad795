"""Finding where a backend goes wrong in a model."""
