"""The Flask side of a site: headers, sign-in and the routes of its tools."""
