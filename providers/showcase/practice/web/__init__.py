"""The room's routes and page."""
