"""Tools: declared once, checked on every call, and answered in one envelope."""
