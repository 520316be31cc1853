"""The practice room: a fretboard, a harmonica and a lesson that a person and an agent share."""

from providers.showcase.practice.web.app import create_app

__all__ = ["create_app"]
