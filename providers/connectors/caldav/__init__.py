"""A CalDAV calendar, whose free slots are offers: a room, or a person."""
