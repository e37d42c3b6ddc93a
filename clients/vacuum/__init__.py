"""The vacuum world of Ontañón, Montaña and Gonzalez (2014), as Gunaratne (2018) uses it."""
