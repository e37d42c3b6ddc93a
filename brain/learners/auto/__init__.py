"""`auto`: a few registers of memory, found by search, and a decision model that reads them."""
