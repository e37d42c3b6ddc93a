"""PBN and LIN files: reading them as episodes, and writing what was played."""
