"""Opens a request's body, and makes its values into what fields need, for any feature that takes one."""
