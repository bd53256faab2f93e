"""Checking real answers against the OpenAPI schema."""

from jsonschema import Draft202012Validator


def closed(schema):
    """The same schema, with no room for a field that it does not name."""
    if isinstance(schema, list):
        return [closed(each) for each in schema]
    if not isinstance(schema, dict):
        return schema
    strict = {"additionalProperties": False} if schema.get("type") == "object" and "properties" in schema else {}
    return strict | {key: closed(value) for key, value in schema.items()}


def assert_fit_schema(client, answers):
    """Each answer comes with its route."""
    schema = closed(client.get("schema/", format="json").json())
    for route, answer in answers:
        operation = schema["paths"][f"/api/v1/{route}"][answer.request["REQUEST_METHOD"].lower()]
        described = operation["responses"][str(answer.status_code)]["content"]["application/json"]["schema"]
        Draft202012Validator(described | {"components": schema["components"]}).validate(answer.json())
