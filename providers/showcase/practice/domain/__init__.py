"""Music and the room's settings. No I/O."""
