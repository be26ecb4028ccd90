"""Makes cases from documents: by a model whose every quote is checked, from an FAQ, or from a person's worksheet."""
