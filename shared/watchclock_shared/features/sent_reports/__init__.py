"""Reports that send themselves."""
