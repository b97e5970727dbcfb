"""Between the latest stored forms and the classes that compute."""

from collections.abc import Callable, Mapping
from typing import Any, TypeVar

from playprint.storage.forms import Form

SomeForm = TypeVar("SomeForm", bound=Form)


class Translation:
    """Copies a structure field by field, in either direction. Arrays are shared, and not copied.

    A class or an attribute may be renamed freely, by saying so here. One that gains, loses or changes the meaning of
    a field needs a new version of its form.

    Args:
        classes: The class that stands for each form.
        attributes: For a form, the attribute of that class for each key that is named otherwise.
    """

    def __init__(
        self,
        classes: Mapping[type[Form], type],
        attributes: Mapping[type[Form], Mapping[str, str]] | None = None,
    ) -> None:
        self.classes, self.attributes = classes, attributes or {}
        self._forms = {computing: form for form, computing in classes.items()}

    def stored(self, thing: object, form: type[SomeForm]) -> SomeForm:
        names = self._names(form)
        return form(**{key: _mapped(getattr(thing, name), self._stored) for key, name in names.items()})

    def arguments(self, form: Form) -> dict[str, Any]:
        """Return the keyword arguments from which the form's class is made."""
        names = self._names(type(form))
        return {name: _mapped(getattr(form, key), self._restored) for key, name in names.items()}

    def _names(self, form: type[Form]) -> dict[str, str]:
        renamed = self.attributes.get(form, {})
        return {key: renamed.get(key, key) for key in form.__struct_fields__}

    def _stored(self, value: object) -> object:
        if type(value) in self._forms:
            return self.stored(value, self._forms[type(value)])
        if hasattr(value, "__struct_fields__") or hasattr(value, "__dataclass_fields__"):
            raise TypeError(f"{type(value).__name__} has no stored form. Give it one in storage/forms.")
        return value

    def _restored(self, value: object) -> object:
        if isinstance(value, Form):
            return self.classes[type(value)](**self.arguments(value))
        return value


def _mapped(value: object, convert: Callable[[object], object]) -> object:
    if isinstance(value, tuple | list):
        return type(value)(_mapped(item, convert) for item in value)
    if isinstance(value, dict):
        return {key: _mapped(item, convert) for key, item in value.items()}
    return convert(value)
