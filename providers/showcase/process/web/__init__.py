"""The studio’s routes, and what its pages draw."""
