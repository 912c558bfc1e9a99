"""Improving what surrounds a model, and adopting a change only when it is shown to help."""
