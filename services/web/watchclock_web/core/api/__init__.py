"""The API's frame: declaring endpoints, reading their input, and the documents that describe them."""
