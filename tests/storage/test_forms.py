"""The stored forms are frozen, the fixtures hold every one, and the classes that compute match the latest."""

import dataclasses

import msgspec
import pytest
from helpers import FIXTURES
from msgspec import inspect
from released import expected_answers, unpacked

import playprint
from playprint.clones import stored as stored_clones
from playprint.identification import stored as stored_models
from playprint.storage import archive, catalogue
from playprint.storage.versions import StoredFormat

FORMATS = [one for one in vars(catalogue).values() if isinstance(one, StoredFormat)]


def forms_within(kind):
    """Yield the structures in a type, as msgspec describes them."""
    if isinstance(kind, inspect.StructType):
        yield kind
    if isinstance(kind, msgspec.Struct | tuple):
        for part in kind if isinstance(kind, tuple) else msgspec.structs.astuple(kind):
            yield from forms_within(part)


def spelt(kind):
    match kind:
        case inspect.StructType():
            return kind.cls.__name__
        case inspect.CustomType():
            return "array"
        case inspect.LiteralType():
            return " | ".join(map(repr, kind.values))
        case inspect.UnionType():
            return " | ".join(map(spelt, kind.types))
        case inspect.TupleType():
            return f"[{', '.join(map(spelt, kind.item_types))}]"
        case inspect.VarTupleType() | inspect.ListType():
            return f"[{spelt(kind.item_type)}, ...]"
        case inspect.DictType():
            return f"{{{spelt(kind.key_type)}: {spelt(kind.value_type)}}}"
    return type(kind).__name__.removesuffix("Type").lower()


def described_forms():
    lines = set()
    for form in (form for stored in FORMATS for form in stored.forms):
        for kind in forms_within(inspect.type_info(form)):
            keys = [
                f"{key.encode_name}: {spelt(key.type)}" + ("" if key.required else f" = {key.default!r}")
                for key in kind.fields
            ]
            tag = [f"type: {kind.tag!r}"] if kind.tag else []
            lines.add(f"{kind.cls.__name__}({'; '.join([*tag, *keys])})")
    return lines


def test_no_stored_form_has_changed():
    assert described_forms() == set((FIXTURES / "forms.txt").read_text(encoding="utf-8").splitlines())


@pytest.mark.parametrize("stored", FORMATS, ids=lambda stored: stored.kind)
def test_a_migration_leads_from_each_version_to_the_next(stored):
    assert [migrate.__annotations__["return"] for migrate in stored.migrations] == list(stored.forms[1:])


def types_within(value):
    if isinstance(value, msgspec.Struct):
        yield type(value)
        value = msgspec.structs.astuple(value)
    if isinstance(value, dict):
        value = tuple(value.values())
    if isinstance(value, tuple):
        for part in value:
            yield from types_within(part)


@pytest.mark.parametrize(("stored", "suffix"), [(catalogue.MODEL, ".model"), (catalogue.CLONES, ".clones")])
def test_every_structure_of_every_version_is_in_a_fixture(stored, suffix, tmp_path):
    found = set()
    for version, form in enumerate(stored.forms, start=1):
        unmigrated = StoredFormat(stored.kind, stored.forms[:version])
        for name in expected_answers(version):
            if name.endswith(suffix):
                found |= set(archive.load(unpacked(version, name, tmp_path), unmigrated, types_within))
        assert {kind.cls for kind in forms_within(inspect.type_info(form))} - found == set()


@pytest.mark.parametrize(
    ("stored", "whole", "translation"),
    [
        (catalogue.MODEL, playprint.Model, stored_models.TRANSLATION),
        (catalogue.CLONES, playprint.Clones, stored_clones.TRANSLATION),
    ],
    ids=["model", "clones"],
)
def test_each_class_has_exactly_the_fields_of_its_latest_form(stored, whole, translation):
    """A field that no form stores would be lost on saving, in silence."""
    classes = {stored.forms[-1]: whole, **translation.classes}
    for form in {kind.cls for kind in forms_within(inspect.type_info(stored.forms[-1]))}:
        computing, renamed = classes[form], translation.attributes.get(form, {})
        fields = dataclasses.fields if dataclasses.is_dataclass(computing) else msgspec.structs.fields
        stored_names = {renamed.get(key, key) for key in form.__struct_fields__}
        assert {field.name for field in fields(computing)} == stored_names, computing
