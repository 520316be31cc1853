"""Amounts and times as people write them, in files and in sheets, and the mistakes that they make."""
