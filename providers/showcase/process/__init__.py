"""The process studio: a workflow that a person edits on a canvas and an agent edits by meaning."""

from providers.showcase.process.web.app import create_app

__all__ = ["create_app"]
