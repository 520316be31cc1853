"""The interfaces. They translate to and from the use cases, and decide nothing."""
