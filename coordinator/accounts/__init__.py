"""Who is calling, what they may do, and proof that a person, not an agent, made a decision."""
