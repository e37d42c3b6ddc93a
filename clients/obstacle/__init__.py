"""The obstacle-avoidance world of Floyd and Esfandiari (2011), as Gunaratne (2018) uses it."""
