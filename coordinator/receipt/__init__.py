"""A workspace's whole history, signed, with a summary that anyone can derive again offline."""
