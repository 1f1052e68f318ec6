"""usage: conform.py FOLDER SCHEMA FILE...

The schemas let later releases add members. Here none may be undescribed.
"""

import json
import sys

import jsonschema


def close(schema):
    if schema.get("type") == "object":
        schema.setdefault("additionalProperties", False)
    return schema


def values(text):
    while text := text.lstrip():
        value, end = json.JSONDecoder().raw_decode(text)
        text = text[end:]
        yield value


folder, name, *paths = sys.argv[1:]
with open(f"{folder}/report.schema.json") as file:
    schema = json.load(file, object_hook=close)
jsonschema.Draft202012Validator.check_schema(schema)
if name != "report":
    schema = {"$ref": f"#/$defs/{name}", "$defs": schema["$defs"]}
for path in paths:
    with open(path) as file:
        found = list(values(file.read()))
    assert found, f"{path} is empty"
    for value in found:
        jsonschema.Draft202012Validator(schema).validate(value)
