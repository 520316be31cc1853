"""What every site uses. Imports neither the coordinator nor a provider."""
