"""Prints the kinds of a wheel of pydantic models, with their schemas, as JSON. None of the wheel's code runs."""

import ast
import json
import sys
from zipfile import ZipFile

ANYTHING = {"x-kubernetes-preserve-unknown-fields": True}
SCALARS = {"str": "string", "AwareDatetime": "string", "Base64Str": "string", "int": "integer", "bool": "boolean"}


def forms_of(node):
    """The members of a union, apart from None."""
    if isinstance(node, ast.BinOp):
        return forms_of(node.left) + forms_of(node.right)
    return [] if ast.unparse(node) == "None" else [node]


def arguments_of(node):
    return node.slice.elts if isinstance(node.slice, ast.Tuple) else [node.slice]


def fields_of(model):
    """Each field's declaration, by its name in a manifest."""
    fields = {}
    for field in model.body:
        if isinstance(field, ast.AnnAssign) and not ast.unparse(field.annotation).startswith("ClassVar"):
            options = [node for node in ast.walk(field.annotation) if isinstance(node, ast.keyword)]
            fields[next((each.value.value for each in options if each.arg == "alias"), field.target.id)] = field
    return fields


def schema_of_model(model, models):
    fields = fields_of(model)
    if not fields or list(fields) == ["root"]:
        return ANYTHING
    return {
        "type": "object",
        "properties": {name: schema_of(fields[name].annotation, models) for name in sorted(fields)},
        "required": sorted(name for name, field in fields.items() if field.value is None),
    }


def schema_of(annotation, models):
    node, *others = forms_of(annotation)
    if others:
        return ANYTHING
    name = ast.unparse(node.value if isinstance(node, ast.Subscript) else node)
    if name == "Annotated":
        return schema_of(arguments_of(node)[0], models)
    if name == "Literal":
        values = [each.value for each in arguments_of(node)]
        return {"type": "string", "enum": values} if all(isinstance(each, str) for each in values) else ANYTHING
    if name == "list":
        return {"type": "array", "items": schema_of(node.slice, models)}
    if name == "dict":
        values = schema_of(arguments_of(node)[1], models)
        return {"type": "object", **(ANYTHING if values is ANYTHING else {"additionalProperties": values})}
    if name in SCALARS:
        return {"type": SCALARS[name]}
    return schema_of_model(models[name], models) if name in models else ANYTHING


def kinds_in(code):
    models = {node.name: node for node in ast.parse(code).body if isinstance(node, ast.ClassDef)}
    for model in models.values():
        if "Resource" in map(ast.unparse, model.bases):
            fields = fields_of(model)
            names = {name: fields[name].value.value for name in ("apiVersion", "kind")}
            yield {**names, "schema": schema_of_model(model, models)}


with ZipFile(sys.argv[1]) as wheel:
    files = sorted(name for name in wheel.namelist() if name.endswith(".py"))
    json.dump([kind for name in files for kind in kinds_in(wheel.read(name))], sys.stdout)
