"""The tables of Gunaratne 2018, with our figures beside the thesis's."""
