"""The provider kit and the sites built on it."""
