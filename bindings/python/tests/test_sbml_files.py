import bz2
import gzip
import zipfile

import pytest
import sbml_text as s
from polysoda import Model

X, Y = s.parameter("x", 1), s.parameter("y", 1)
GOOD = s.document(X, s.rate("x", "-0.25 * x"), name="Zerfall µ")
PACKAGE = 'xmlns:{0}="http://www.sbml.org/sbml/level3/version1/{0}/version1" {0}:required="{1}"'
CELL = s.compartment("c"), s.species("A", initialAmount=1)
DOUBLING = [s.function(f"f{k + 1}", f"lambda(a, f{k}(a + 1) * f{k}(a + 2))") for k in range(60)]
NESTED = [s.function(f"f{k + 1}", f"lambda(a, f{k}(a))") for k in range(200)]
BASE = s.function("f0", "lambda(a, a)")


def timed(tag, formula):
    return s.document(X, s.event("time > 1", inside=s.element(tag, s.math(formula)), x=2))


def holding(mathml):
    return s.document(X, s.rate("x", "pi")).replace("<pi/>", mathml)


REFUSED = [
    ("event delays", timed("delay", 0.5)),
    ("event delays", timed("delay", "x - 1")),
    ("priorities", timed("priority", 1)),
    ("delays .* rate rule for 'x'", s.document(X, s.rate("x", "delay(x, 1)"))),
    ("algebraic", s.document(X, ("Rules", s.element("algebraicRule", s.math("x - 1"))))),
    ("fast .*'J'", s.document(*CELL, s.reaction("J", 1, s.reference("A"), fast=True), version=1)),
    ("package 'comp'", s.document(X, head=PACKAGE.format("comp", "true"))),
    ("package 'unheard'", s.document(X, head=PACKAGE.format("unheard", "true"))),
    ("equality", s.document(X, s.rate("x", 1), s.event("x == 2", x=0))),
    ("no kinetic law", s.document(*CELL, s.reaction("J", None, s.reference("A")))),
    ("stoichiometry of 'A'", s.document(*CELL, s.reaction("J", 1, s.reference("A", None)))),
    ("'B' in 'J' is no species", s.document(*CELL, s.reaction("J", 1, s.reference("B")))),
    ("both a reaction", s.document(*CELL, s.rate("A", 1), s.reaction("J", 1, s.reference("A")))),
    ("'z' is not defined", s.document(X, s.rate("x", "z"))),
    ("'g' is not defined", s.document(X, s.rate("x", "g(x)"))),
    ("takes 1 arguments", s.document(BASE, X, s.rate("x", "f0(x, x)"))),
    ("more than one definition", s.document(X, X)),
    ("more than one rate rule", s.document(X, s.rate("x", 1), s.rate("x", 2))),
    ("which is constant", s.document(s.parameter("x", 1, True), s.rate("x", 1))),
    ("rules .* cycle", s.document(X, Y, s.rule("x", "y"), s.rule("y", "x"))),
    ("assignments .* cycle", s.document(X, Y, s.initially("x", "y"), s.rule("y", "x"))),
    ("definitions .* cycle", s.document(s.function("f", "lambda(a, f(a))"))),
    ("expand to more than", s.document(BASE, *DOUBLING, X, s.rate("x", "f60(x)"))),
    ("nest more than", s.document(BASE, *NESTED)),
    ("not valid SBML", s.document(s.parameter("x); abort(", 1))),
    ("not valid SBML: line", GOOD[:-30]),
    ("nest more than 2,000", GOOD.replace("<apply>", "<apply><abs/>" * 50_000 + "<apply>")),
    ("100,000 elements", GOOD.replace("<times/>", "<times/>" + "<pi/>" * 1_000_000)),
    ("'1,5' is no real", holding("<cn>1,5</cn>")),
    ("'2.5' is no integer", holding('<cn type="integer">2.5</cn>')),
    ("base 10", holding('<cn type="integer" base="16">10</cn>')),
    ("must follow", holding("<apply><root/><cn>8</cn><degree><cn>3</cn></degree></apply>")),
    ("two arguments", s.document(s.function("f", "lambda(a, a, a)"))),
    ("not valid SBML", "<html></html>"),
]


@pytest.mark.parametrize(("message", "text"), REFUSED, ids=[message for message, _ in REFUSED])
def test_refusals_name_their_cause(message, text):
    with pytest.raises(ValueError, match=message):
        Model.from_sbml(text)


def test_an_optional_package_is_accepted():
    for name in "layout", "unheard":
        assert Model.from_sbml(s.document(X, head=PACKAGE.format(name, "false"))).params == [1]


def test_ids_never_reach_the_code():
    def source(*names):
        parts = [s.parameter(name, 1) for name in names] + [s.rate(names[0], " * ".join(names))]
        return Model.from_sbml(s.document(*parts)).to_c()

    assert source("double", "y", "rhs", "abort") == source("a", "b", "c", "d")


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("windows.xml", GOOD.replace("\n", "\r\n").encode("utf-8-sig")),
        ("undeclared.sbml", GOOD.partition("\n")[2].encode()),
        ("latin.xml", GOOD.replace("UTF-8", "ISO-8859-1").encode("latin-1")),
        ("wide.xml", GOOD.replace("UTF-8", "UTF-16").encode("utf-16")),
        ("modèle 1.xml.gz", gzip.compress(GOOD.encode())),
        ("model.xml.bz2", bz2.compress(GOOD.encode())),
        ("model.xml.zip", None),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_files_as_they_are_saved(tmp_path, name, data):
    if data is None:
        with zipfile.ZipFile(tmp_path / name, "w", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr("model.xml", GOOD)
    else:
        (tmp_path / name).write_bytes(data)
    for path in tmp_path / name, str(tmp_path / name):
        assert Model.from_sbml(path).to_c() == Model.from_sbml(GOOD).to_c()


def test_text_as_it_is_pasted():
    for text in "\ufeff" + GOOD, "\n  " + GOOD, GOOD.replace("UTF-8", "ISO-8859-1"):
        assert "-0.25" in Model.from_sbml(text).to_c()


def test_a_missing_file(tmp_path):
    with pytest.raises(FileNotFoundError):
        Model.from_sbml(tmp_path / "absent.xml")
