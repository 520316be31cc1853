"""The kit, run in front of services that have never heard of Planpact."""
