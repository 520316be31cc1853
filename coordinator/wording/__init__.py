"""One wording of each fact, for the page, the tools, the terminal and the receipt."""
