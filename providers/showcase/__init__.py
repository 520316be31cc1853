"""Sites that book nothing, built on the same shared code."""
