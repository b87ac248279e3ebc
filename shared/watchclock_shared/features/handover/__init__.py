"""What someone is shown before signing on."""
