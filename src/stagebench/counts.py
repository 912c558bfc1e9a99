"""Numbers with their nouns, for messages."""


def counted(number: int, noun: str, plural: str | None = None) -> str:
    """Such as "1 case" and "2 cases". Give `plural` if it takes more than an s: counted(n, "case is", "cases are")."""
    return f"{number} {noun if number == 1 else plural or noun + 's'}"
