"""Everything that a person looks at: tables, diagrams, pages."""
