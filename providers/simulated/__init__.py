"""Providers that sell nothing real: sandboxes, faults on demand, and the bundled sites."""
