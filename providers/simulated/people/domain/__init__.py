"""Personnel files and what may happen to them. No Flask, HTTP or SQL."""
