"""Why a call that holds a placeholder is not made. It would overwrite real data, or match nothing."""


def refusal(placeholder: str) -> str:
    return (
        f"this call was not made, because it holds {placeholder}, which gate put in place of a real value. "
        "No program can use it. Pick the record by its id or with a subquery, or pass the value through a "
        "pipe or a shell variable. In a file, edit only the text around it."
    )
