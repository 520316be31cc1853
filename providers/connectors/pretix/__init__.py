"""A provider that sells one event of a pretix ticket shop, through its REST API."""
