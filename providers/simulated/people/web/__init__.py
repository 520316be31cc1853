"""The people site’s routes, and the desk’s page."""
