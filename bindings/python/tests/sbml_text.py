"""Writes small SBML documents from formulas in infix notation."""

import pytest

libsbml = pytest.importorskip("libsbml")


def math(formula):
    tree = libsbml.parseL3Formula(str(formula))
    assert tree is not None, formula
    return libsbml.writeMathMLToString(tree).partition("?>")[2]


def element(tag, inside="", **attributes):
    shown = {k: str(v).lower() if isinstance(v, bool) else v for k, v in attributes.items()}
    text = "".join(f' {k}="{v}"' for k, v in shown.items() if v is not None)
    return f"<{tag}{text}>{inside}</{tag}>"


def listed(name, items):
    items = "".join(items)
    return element("listOf" + name, items) if items else ""


def compartment(name, size=1, constant=True, **more):
    return "Compartments", element("compartment", id=name, size=size, constant=constant, **more)


def species(name, where="c", amounts=False, boundary=False, **more):
    flags = {"hasOnlySubstanceUnits": amounts, "boundaryCondition": boundary, "constant": False}
    return "Species", element("species", id=name, compartment=where, **flags, **more)


def parameter(name, value=None, constant=False):
    return "Parameters", element("parameter", id=name, value=value, constant=constant)


def function(name, formula):
    return "FunctionDefinitions", element("functionDefinition", math(formula), id=name)


def initially(name, formula):
    return "InitialAssignments", element("initialAssignment", math(formula), symbol=name)


def rule(name, formula):
    return "Rules", element("assignmentRule", math(formula), variable=name)


def rate(name, formula):
    return "Rules", element("rateRule", math(formula), variable=name)


def constraint(formula):
    return "Constraints", element("constraint", math(formula))


def reference(name, stoichiometry=1, constant=True, **more):
    return element(
        "speciesReference", species=name, stoichiometry=stoichiometry, constant=constant, **more
    )


def reaction(name, law, reactants="", products="", local=None, **more):
    values = (element("localParameter", id=k, value=v) for k, v in (local or {}).items())
    inside = listed("Reactants", reactants) + listed("Products", products)
    if law is not None:
        inside += element("kineticLaw", math(law) + listed("LocalParameters", values))
    return "Reactions", element("reaction", inside, id=name, reversible=False, **more)


def event(trigger, initial=True, persistent=True, old_values=True, inside="", **assignments):
    start = element("trigger", math(trigger), initialValue=initial, persistent=persistent)
    changes = (element("eventAssignment", math(x), variable=k) for k, x in assignments.items())
    inside = start + inside + listed("EventAssignments", changes)
    return "Events", element("event", inside, useValuesFromTriggerTime=old_values)


def document(*parts, version=2, head="", **attributes):
    kinds = dict.fromkeys(kind for kind, _ in parts)
    lists = (listed(kind, (text for own, text in parts if own == kind)) for kind in kinds)
    return (
        '<?xml version="1.0" encoding="UTF-8"?>\n'
        f'<sbml xmlns="http://www.sbml.org/sbml/level3/version{version}/core" level="3" '
        f'version="{version}" {head}>\n{element("model", "".join(lists), **attributes)}</sbml>\n'
    )
