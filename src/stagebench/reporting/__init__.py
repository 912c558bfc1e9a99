"""From records to a decision. Nothing here reads a case or calls a model."""
