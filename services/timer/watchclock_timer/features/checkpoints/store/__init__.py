"""The terms, states, visits, lapses, excuses and mutes of checkpoints."""
