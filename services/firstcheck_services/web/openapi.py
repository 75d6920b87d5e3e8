"""The OpenAPI description of the HTTP routes, made from the protos and their comments."""

import re
from collections.abc import Mapping
from importlib.metadata import version
from importlib.resources import files
from typing import Any

from google.protobuf.descriptor import Descriptor, FieldDescriptor, ServiceDescriptor

CSV_PATH = "/shortlist.csv"
HEALTH_PATH = "/healthz"

type Json = dict[str, Any]
_SCALARS = {
    FieldDescriptor.TYPE_STRING: {"type": "string"},
    FieldDescriptor.TYPE_BOOL: {"type": "boolean"},
    FieldDescriptor.TYPE_INT32: {"type": "integer", "format": "int32"},
    FieldDescriptor.TYPE_DOUBLE: {"type": "number", "format": "double"},
}
_COMMENTED = re.compile(
    r"(?P<comment>(?:^ *//.*\n)+)"
    r"(?:(?:message|service) (?P<outer>\w+)| +rpc (?P<method>\w+)| +.* (?P<field>\w+) = \d)",
    re.MULTILINE,
)
_ERROR = {
    "type": "object",
    "description": "Why a call failed.",
    "properties": {
        "code": {"type": "string", "description": "The gRPC status, such as NOT_FOUND."},
        "reason": {"type": "string", "description": "A stable name for the cause."},
        "message": {"type": "string", "description": "What is wrong, and what to do."},
    },
    "required": ["code", "reason", "message"],
}
_HEALTH = {
    "operationId": "Health",
    "description": "Tells whether the server can answer.",
    "security": [],
    "responses": {
        "200": {"description": "It has an index."},
        "503": {"description": "It has no index, or it is stopping. `reason` is as in an error."},
    },
}


def openapi(service: ServiceDescriptor, needs_token: bool) -> Json:
    """The whole document, for a server that does or does not ask for a bearer token."""
    comments = _comments(service.file.name)
    paths: Json = {HEALTH_PATH: {"get": _HEALTH}}
    for method in service.methods:
        paths[f"/{service.full_name}/{method.name}"] = _post(
            method.name,
            comments[f"{service.name}.{method.name}"],
            method.input_type,
            _as_json(method.output_type.name),
        )
    paths[CSV_PATH] = _post(
        "ShortlistCsv",
        "Gives the first page of a ranking as a spreadsheet, with its reasons.",
        service.methods_by_name["Recommend"].input_type,
        {"text/csv": {"schema": {"type": "string"}}},
    )
    messages = service.file.message_types_by_name
    schemas = {name: _message(message, comments) for name, message in messages.items()}
    return {
        "openapi": "3.1.0",
        "info": {
            "title": "firstcheck",
            "version": version("firstcheck"),
            "description": comments[service.name],
        },
        "paths": paths,
        "security": [{"token": []}] if needs_token else [],
        "components": {
            "schemas": schemas | {"Error": _ERROR},
            "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}},
        },
    }


def _comments(proto_path: str) -> dict[str, str]:
    """Comments by "Message" or "Message.member". Generated code drops them, so read the source."""
    package, _, path = proto_path.partition("/")
    comments, outer = {}, ""
    for found in _COMMENTED.finditer(files(package).joinpath(path).read_text("utf-8")):
        outer = found["outer"] or outer
        member = found["method"] or found["field"]
        text = re.sub(r"(?m)^ *// ?", "", found["comment"]).strip()
        comments[f"{outer}.{member}" if member else outer] = text
    return comments


def _post(name: str, description: str, request: Descriptor, answer: Json) -> Json:
    operation = {
        "operationId": name,
        "description": description,
        "requestBody": {"content": _as_json(request.name)},
        "responses": {
            "200": {"description": "The answer.", "content": answer},
            "default": {"description": "A failure.", "content": _as_json("Error")},
        },
    }
    return {"post": operation}


def _message(message: Descriptor, comments: Mapping[str, str]) -> Json:
    properties = {
        field.json_name: _field(field) | {"description": comments[f"{message.name}.{field.name}"]}
        for field in message.fields
    }
    return {"type": "object", "description": comments[message.name], "properties": properties}


def _field(field: FieldDescriptor) -> Json:
    message = field.message_type
    if message and message.GetOptions().map_entry:
        return {"type": "object", "additionalProperties": _field(message.fields_by_name["value"])}
    one = _reference(message.name) if message else _SCALARS[field.type]
    return {"type": "array", "items": one} if field.is_repeated else one


def _as_json(schema: str) -> Json:
    return {"application/json": {"schema": _reference(schema)}}


def _reference(schema: str) -> Json:
    return {"$ref": f"#/components/schemas/{schema}"}
