"""Contract bridge: records of real play, a local table, and the table-manager protocol."""
