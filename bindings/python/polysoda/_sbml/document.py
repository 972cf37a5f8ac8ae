"""Reads a document with libsbml, and refuses what cannot be simulated as it stands."""

from __future__ import annotations

import math
import os
import re
from collections.abc import Collection, Iterator
from typing import Any

from .._views import optional
from .description import (
    Description,
    Event,
    Flow,
    Formula,
    Function,
    Species,
    Term,
    Variable,
    unsupported,
)

libsbml = optional("libsbml", "python-libsbml")

# Past these, libsbml would overflow the stack. It nests the terms of a sum too.
DEEPEST_XML, LONGEST_FORMULA = 2000, 100_000
WHOLE, REAL = r"\s*[+-]?\d+(\.0*)?\s*", r"\s*[+-]?(\d+(\.\d*)?|\.\d+)([eE][+-]?\d+)?\s*"
NUMBERS = {  # by a <cn>'s type, with | for <sep/>
    "real": re.compile(REAL),
    "integer": re.compile(WHOLE),
    "rational": re.compile(rf"{WHOLE}\|{WHOLE}"),
    "e-notation": re.compile(rf"{REAL}\|{WHOLE}"),
}
QUALIFIERS = {"degree": "root", "logbase": "log"}
AVOGADRO = 6.02214179e23  # as SBML Level 3 fixes it
CONSTANTS = {
    libsbml.AST_CONSTANT_E: math.e,
    libsbml.AST_CONSTANT_PI: math.pi,
    libsbml.AST_CONSTANT_TRUE: 1.0,
    libsbml.AST_CONSTANT_FALSE: 0.0,
    libsbml.AST_NAME_AVOGADRO: AVOGADRO,
}
# libsbml has no names for the first five, and a file may give a csymbol any name.
OPERATORS = {
    libsbml.AST_PLUS: "plus",
    libsbml.AST_MINUS: "minus",
    libsbml.AST_TIMES: "times",
    libsbml.AST_DIVIDE: "divide",
    libsbml.AST_POWER: "power",
    libsbml.AST_FUNCTION_DELAY: "delay",
    libsbml.AST_CSYMBOL_FUNCTION: "csymbol",
}
# Faults in the XML declaration, annotations and notes, which leave the equations as they are.
HARMLESS_ERRORS = {
    libsbml.BadXMLDecl,
    libsbml.MissingXMLDecl,
    libsbml.MissingXMLEncoding,
    libsbml.NotUTF8,
    *range(libsbml.MissingAnnotationNamespace, libsbml.MultipleAnnotations + 1),
    *range(libsbml.NotesNotInXHTMLNamespace, libsbml.OnlyOneNotesElementAllowed + 1),
}


def read(source: str | os.PathLike[str]) -> Description:
    document = _parse(source)
    model = document.getModel()
    found = Description()
    _read_functions(model, found)
    _read_variables(model, found)
    for reaction in model.getListOfReactions():
        _read_reaction(reaction, found)
    _read_rules(model, found)
    for index, event in enumerate(model.getListOfEvents()):
        found.events.append(_event(event, event.getId() or f"event {index}"))
    for index, constraint in enumerate(_with_math(model.getListOfConstraints())):
        found.constraints.append(_formula(constraint.getMath(), f"constraint {index}"))
    return found


def _parse(source: str | os.PathLike[str]) -> Any:
    if not isinstance(source, (str, os.PathLike)):
        raise ValueError(f"SBML must be a path or text, not {type(source).__name__}")  # noqa: TRY004
    if isinstance(source, str) and (text := source.lstrip("\ufeff \t\r\n")).startswith("<"):
        name = "the text"
        _check_xml(libsbml.XMLInputStream(text, False), name)
        document = libsbml.readSBMLFromString(text)
    else:
        name = os.fspath(source)
        with open(name, "rb"):  # for the usual OSError
            _check_xml(libsbml.XMLInputStream(name, True), name)
        document = libsbml.readSBMLFromFile(name)
    _refuse_packages(document)
    for error in map(document.getError, range(document.getNumErrors())):
        if (error.isError() or error.isFatal()) and error.getErrorId() not in HARMLESS_ERRORS:
            message = " ".join(error.getMessage().split())
            raise ValueError(f"{name} is not valid SBML: line {error.getLine()}: {message}")
    if document.getLevel() not in (2, 3):
        raise ValueError(f"SBML Level {document.getLevel()} is not supported; use Level 2 or 3")
    if document.getModel() is None:
        raise ValueError(f"{name} holds no SBML model")
    return document


def _check_xml(stream: Any, name: str) -> None:
    """Refuses what libsbml would crash on, or would misread without a word."""
    tags: list[str] = []  # of the open elements
    formula_length, number, number_type, previous = 0, "", "", ""
    while stream.isGood():
        token = stream.next()
        tag, fault = token.getName(), ""
        if token.isStart():
            tags.append(tag)
            formula_length = formula_length + 1 if "math" in tags else 0
            if len(tags) > DEEPEST_XML:
                raise ValueError(f"elements in {name} nest more than {DEEPEST_XML:,} deep")
            if formula_length > LONGEST_FORMULA:
                raise ValueError(f"a formula in {name} has more than {LONGEST_FORMULA:,} elements")
            if tag == "cn":
                number, number_type = "", token.getAttrValue("type").strip()
                if token.getAttrValue("base").strip() not in ("", "10"):
                    fault = "a number is not in base 10"
            elif tag == "sep":
                number += "|"
            elif tag in QUALIFIERS and previous != QUALIFIERS[tag]:
                fault = f"<{tag}> must follow <{QUALIFIERS[tag]}/>"
        elif token.isText() and tags[-1:] == ["cn"]:
            number += token.getCharacters()
        if token.isEnd() and tags:
            previous = tags.pop()
            if tag == "cn" and not NUMBERS.get(number_type, NUMBERS["real"]).fullmatch(number):
                fault = f"{number.strip()!r} is no {number_type or 'real'} number"
        if fault and "math" in tags and "annotation" not in tags:
            raise ValueError(f"{name} is not valid SBML: line {token.getLine()}: {fault}")


def _refuse_packages(document: Any) -> None:
    namespaces = document.getNamespaces()
    for index in range(namespaces.getLength() if document.getLevel() == 3 else 0):
        uri = namespaces.getURI(index)
        if not libsbml.SBMLNamespaces.isSBMLNamespace(uri) and document.getPackageRequired(uri):
            raise ValueError(
                f"the required SBML package {namespaces.getPrefix(index)!r} ({uri}) "
                "is not supported"
            )


def _with_math(elements: Any) -> Iterator[Any]:
    """Level 3 Version 2 lets an element have no formula; it then has no effect."""
    return (element for element in elements if element is not None and element.isSetMath())


def _formula(root: Any, where: str, reaction: str = "", local: Collection[str] = ()) -> Formula:
    terms, waiting = [], [root]
    while waiting:
        node = waiting.pop()
        term = _term(node, where)
        if term.kind in ("name", "rateOf") and term.name in local:
            term = term._replace(name=f"{reaction}.{term.name}")
        terms.append(term)
        waiting.extend(map(node.getChild, range(term.arity)))
    return Formula(tuple(reversed(terms)), where)


def _term(node: Any, where: str) -> Term:
    kind, arity = node.getType(), node.getNumChildren()
    if kind == libsbml.AST_NAME:
        return Term("name", node.getName())
    if kind == libsbml.AST_NAME_TIME:
        return Term("time")
    if kind in CONSTANTS:
        return Term("number", value=CONSTANTS[kind])
    if kind == libsbml.AST_REAL_E:  # mantissa * 10**exponent would round twice
        digits, _, exponent = repr(node.getMantissa()).partition("e")
        return Term("number", value=float(f"{digits}e{int(exponent or 0) + node.getExponent()}"))
    if node.isNumber():
        return Term("number", value=node.getValue())
    if kind == libsbml.AST_FUNCTION:
        return Term("call", node.getName(), arity)
    if kind == libsbml.AST_FUNCTION_RATE_OF:
        if arity != 1 or node.getChild(0).getType() != libsbml.AST_NAME:
            raise ValueError(f"rateOf needs a single id, in {where}")
        return Term("rateOf", node.getChild(0).getName())
    return Term("operator", OPERATORS.get(kind) or node.getName() or "unknown", arity)


def _put(table: dict[str, Any], key: str, value: Any, what: str) -> None:
    if key in table:
        raise ValueError(f"{key!r} has more than one {what}")
    table[key] = value


def _add(found: Description, variable: Variable) -> None:
    _put(found.variables, variable.id, variable, "definition")


def _read_functions(model: Any, found: Description) -> None:
    for definition in model.getListOfFunctionDefinitions():
        if definition.getBody() is not None:
            count, name = definition.getNumArguments(), definition.getId()
            arguments = tuple(definition.getArgument(i).getName() for i in range(count))
            if len(set(arguments)) != count:
                raise ValueError(f"function {name!r} has two arguments of one name")
            body = _formula(definition.getBody(), f"function {name!r}")
            _put(found.functions, name, Function(arguments, body), "definition")


def _value(parameter: Any) -> float | None:
    return parameter.getValue() if parameter.isSetValue() else None


def _read_variables(model: Any, found: Description) -> None:
    has_size = {}
    for compartment in model.getListOfCompartments():
        size = compartment.getSize() if compartment.isSetSize() else None
        name = compartment.getId()
        # Level 3 lets even a compartment with no dimensions have a size.
        has_size[name] = compartment.getSpatialDimensionsAsDouble() != 0 or (
            size is not None
            or model.getInitialAssignment(name) is not None
            or model.getRule(name) is not None
        )
        _add(found, Variable(name, size, compartment.getConstant()))
    for parameter in model.getListOfParameters():
        _add(found, Variable(parameter.getId(), _value(parameter), parameter.getConstant()))
    for species in model.getListOfSpecies():
        name, compartment = species.getId(), species.getCompartment()
        if compartment not in has_size:
            raise ValueError(f"species {name!r} is in {compartment!r}, which is no compartment")
        value = species.getInitialAmount() if species.isSetInitialAmount() else None
        if species.isSetInitialConcentration():
            if value is not None:
                raise ValueError(f"species {name!r} has both an initial amount and a concentration")
            value = species.getInitialConcentration()
        described = Species(
            name,
            value,
            species.getConstant(),
            compartment,
            has_size[compartment],
            value_is_concentration=species.isSetInitialConcentration(),
            means_concentration=has_size[compartment] and not species.getHasOnlySubstanceUnits(),
            boundary=species.getBoundaryCondition(),
            conversion_factor=species.getConversionFactor() or model.getConversionFactor(),
        )
        _add(found, described)


def _read_reaction(reaction: Any, found: Description) -> None:
    name, law = reaction.getId(), reaction.getKineticLaw()
    if reaction.isSetFast() and reaction.getFast():
        raise unsupported("fast reactions", f"reaction {name!r}")
    if law is None or not law.isSetMath():
        raise ValueError(f"reaction {name!r} has no kinetic law, so its rate is unknown")
    parameters = [law.getParameter(i) for i in range(law.getNumParameters())]
    for parameter in parameters:
        _add(found, Variable(f"{name}.{parameter.getId()}", _value(parameter), True))
    local = {parameter.getId() for parameter in parameters}
    rate = _formula(law.getMath(), f"the kinetic law of {name!r}", name, local)
    _put(found.kinetic_laws, name, rate, "definition")
    for sign, side in ((-1, reaction.getListOfReactants()), (1, reaction.getListOfProducts())):
        for reference in side:
            where = f"the stoichiometry of {reference.getSpecies()!r} in {name!r}"
            stoichiometry = _stoichiometry(reference, where, found)
            found.flows.append(Flow(reference.getSpecies(), name, sign, stoichiometry))


def _stoichiometry(reference: Any, where: str, found: Description) -> Formula:
    if reference.isSetStoichiometryMath():
        if not reference.getStoichiometryMath().isSetMath():
            raise ValueError(f"{where} has no formula")
        return _formula(reference.getStoichiometryMath().getMath(), where)
    is_level_2 = reference.getLevel() == 2
    value = None
    if is_level_2 or reference.isSetStoichiometry():
        value = reference.getStoichiometry() / reference.getDenominator()
    if reference.isSetId():
        _add(found, Variable(reference.getId(), value, is_level_2 or reference.getConstant()))
        return Formula((Term("name", reference.getId()),), where)
    if value is None:
        raise ValueError(f"{where} is not given")
    return Formula((Term("number", value=value),), where)


def _read_rules(model: Any, found: Description) -> None:
    for rule in _with_math(model.getListOfRules()):
        if rule.isAlgebraic():
            raise unsupported("algebraic rules", f"line {rule.getLine()}")
        what = "rate rule" if rule.isRate() else "assignment rule"
        formula = _formula(rule.getMath(), f"the {what} for {rule.getVariable()!r}")
        table = found.rate_rules if rule.isRate() else found.assignment_rules
        _put(table, rule.getVariable(), formula, what)
    for assignment in _with_math(model.getListOfInitialAssignments()):
        name = assignment.getSymbol()
        formula = _formula(assignment.getMath(), f"the initial assignment to {name!r}")
        _put(found.initial_assignments, name, formula, "initial assignment")


def _event(event: Any, name: str) -> Event:
    if any(True for _ in _with_math([event.getPriority()])):
        raise unsupported("event priorities", repr(name))
    assignments: dict[str, Formula] = {}
    for assignment in _with_math(event.getListOfEventAssignments()):
        target = assignment.getVariable()
        formula = _formula(assignment.getMath(), f"the assignment to {target!r} in {name!r}")
        _put(assignments, target, formula, f"assignment in {name!r}")
    delays = [_formula(x.getMath(), repr(name)) for x in _with_math([event.getDelay()])]
    trigger, where = event.getTrigger(), f"the trigger of {name!r}"
    if trigger is None or not trigger.isSetMath():
        never = Formula((Term("number", value=0.0),), where)
        return Event(name, never, False, True, True, None, assignments)
    return Event(
        name,
        _formula(trigger.getMath(), where),
        fires_at_start=not trigger.getInitialValue(),
        persistent=trigger.getPersistent(),
        uses_trigger_values=event.getUseValuesFromTriggerTime(),
        delay=delays[0] if delays else None,
        assignments=assignments,
    )
