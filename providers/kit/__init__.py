"""Everything a site needs to speak the provider protocol."""
