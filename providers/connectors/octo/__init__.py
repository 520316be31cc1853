"""A supplier of tours and attractions that speaks OCTO."""
