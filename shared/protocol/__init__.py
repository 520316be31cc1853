"""What a coordinator and a provider say to each other, and how they sign it."""
