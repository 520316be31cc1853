"""How the coordinator reaches providers: over their protocol, and nothing else."""
