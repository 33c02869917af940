"""File names for cached arrays and models."""


def name2path(name: str) -> str:
    """Turn a name such as `win/7x7` into a file name such as `win-7x7`."""
    return name.replace("/", "-")
