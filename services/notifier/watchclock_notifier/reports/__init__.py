"""Reports that send themselves. The timer says which is due, and these make it, send it and say so."""
