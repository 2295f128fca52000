"""People's names in running text."""

from gate.detect.names import is_full_name


def is_persons_name(text: str) -> bool:
    """Whether a whole value is somebody's name: `Marisol Quintero`, but not `Blue Widget`."""
    from faker.providers.person.en import Provider

    return is_full_name(text) and text.split()[0].title() in Provider.first_names
