"""The use cases, the driver that makes the calls which a journal owes, and the wiring."""
