"""Objects with the fields and methods that a recording's had."""

import enum


def stand_in(shape):
    if isinstance(shape, list):
        return [stand_in(item) for item in shape]
    if not isinstance(shape, dict):
        return shape
    if "__enum__" in shape:
        return enum.Enum(shape["__enum__"], {shape["name"]: shape["value"]})[shape["name"]]
    if "__class__" not in shape:
        return {name: stand_in(item) for name, item in shape.items()}
    if "__str__" in shape:
        return type(shape["__class__"], (str,), {})(shape["__str__"])
    members = {name: lambda self, given=given: stand_in(given) for name, given in shape["methods"].items()}
    members |= {
        name: property(lambda self, given=given: stand_in(given)) for name, given in shape["properties"].items()
    }
    made = type(shape["__class__"], (), members)()
    made.__dict__.update(stand_in(shape["fields"]))
    return made
