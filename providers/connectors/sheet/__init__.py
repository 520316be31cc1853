"""A spreadsheet of quotes, which the person books by hand."""
