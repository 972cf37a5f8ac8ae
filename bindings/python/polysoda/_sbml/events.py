"""Events and constraints as root functions, and event assignments as on_root."""

from __future__ import annotations

from .._expressions import Expr
from .._model import RootRule
from .description import Event, unsupported
from .equations import Equations, leaf_of
from .instants import at_instant
from .layout import as_concentration
from .tape import Leaf, Tape
from .triggers import Triggers


class Events:
    """Sets the graph's roots: one for each event, then one for each constraint."""

    def __init__(self, equations: Equations, tape: Tape) -> None:
        self.rules: list[RootRule] = []
        self.names: list[str] = []
        self.changed: dict[Leaf, Expr] = {}  # by the events so far
        self._equations, self._graph, self._tape = equations, equations.graph, tape
        self._triggers = Triggers(self._graph, tape)
        # Those whose slot holds a true concentration, which a jump in size must rescale.
        self._concentrations = [
            species
            for name in equations.described.rate_rules
            if (species := as_concentration(equations.described.variables[name]))
        ]
        for event in equations.described.events:
            if event.delay and equations.translate(event.delay).value != 0:
                raise unsupported("event delays", event.delay.where)
            action = "change" if event.assignments else "record"
            trigger = equations.translate(event.trigger)
            rule = RootRule(action, 1, event.fires_at_start)
            self._add_root(event.name, trigger, event.trigger.where, rule)
            self._execute(event, trigger)
        for constraint in equations.described.constraints:
            broken, where = ~equations.translate(constraint), constraint.where
            self._add_root(where, broken, where, RootRule("record", 1, True))
        for (kind, position), value in self.changed.items():
            setter = self._graph.set_new_state if kind == "state" else self._graph.set_new_param
            setter(position, value)

    def _add_root(self, name: str, truth: Expr, where: str, rule: RootRule) -> None:
        condition = self._triggers.condition(truth, where)
        self._graph.set_root(len(self.rules), self._triggers.root(condition))
        self.rules.append(rule)
        self.names.append(name)

    def _now(self, x: Expr) -> Expr:
        """x after the assignments so far."""

        def current(leaf: Leaf) -> Expr:
            return self.changed[leaf] if leaf in self.changed else leaf_of(self._graph, leaf)

        return self._graph.expr(self._tape.evaluate(x.id, current, self._graph))

    def _assign(self, name: str, acts: Expr, value: Expr) -> None:
        leaf = self._equations.layout.slots[name].leaf
        self.changed[leaf] = self._graph.select(acts, value, self._now(self._equations.held(name)))

    def _execute(self, event: Event, trigger: Expr) -> None:
        """Simultaneous events run in the order of the file, which SBML leaves open."""
        equations = self._equations
        acts = self._graph.fired(len(self.rules) - 1)
        if not event.persistent:
            acts &= self._now(at_instant(self._tape, trigger, in_action=True))
        values = {
            name: at_instant(self._tape, equations.translate(formula), in_action=True)
            for name, formula in event.assignments.items()
        }
        if not event.uses_trigger_values:
            values = {name: self._now(value) for name, value in values.items()}
        sizes = [equations.values[species.compartment] for species in self._concentrations]
        old_sizes = list(map(self._now, sizes))
        # A concentration is assigned in the old size of its compartment; a new size keeps amounts.
        held = {name: x / self._now(equations.dilution(name)) for name, x in values.items()}
        for name, value in held.items():
            self._assign(name, acts, value)
        for species, old, new in zip(self._concentrations, old_sizes, map(self._now, sizes)):
            if old.id != new.id:
                self._assign(species.id, acts, self._now(equations.held(species.id)) * (old / new))
