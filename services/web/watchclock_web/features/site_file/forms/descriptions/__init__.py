"""What each table of the site file is asked as. A new key needs a `Field` in its table's form."""
