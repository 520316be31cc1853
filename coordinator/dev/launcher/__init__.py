"""Starts sites. The only package that knows both the coordinator and the providers."""
