import json

import pytest

import semparse
from semparse.grammar.domains import bundled_grammars

BROKEN = r"""// @type sentence: t
// @type name: e
// @type verb: e -> t
// @constant run: e -> t
start: sentence
sentence: name verb          // => $2($1)
        | verb name          // => $2($1)
        | name "alone"       // => $1
        | nmae "too" LOUDLY  // => run($1)
        | "not" loop         // => run($2)
        | name "again"       // => run($7)
        | pair{name, verb}
name: "ada"                  // => ada
    | alias
alias: name
verb: "runs"                 // => run
loop: "x" loop               // => $2
spare: "unused" SPARE
SPARE: "s" PART
PART: "p"
"""


def found(write, text):
    return [(p.line, p.kind, p.name) for p in semparse.inspect_grammar(write("g.lark", text)).problems]


def test_one_run_finds_every_kind_of_fault_with_its_line(write):
    assert found(write, BROKEN) == [
        (7, "ill-typed", "sentence"),
        (8, "ill-typed", "sentence"),
        (9, "undefined", "nmae"),
        (9, "undefined", "LOUDLY"),
        (11, "invalid", "sentence"),
        (12, "undefined", "pair"),
        (14, "cyclic", "name"),
        (15, "cyclic", "alias"),
        (17, "endless", "loop"),
        (18, "unused", "spare"),
        (19, "unused", "SPARE"),
        (20, "unused", "PART"),
    ]


@pytest.mark.parametrize("name", sorted(bundled_grammars()))
def test_the_bundled_grammars_are_usable(name):
    checked = semparse.inspect_grammar(name)
    assert checked.usable and checked.complete


def test_larks_other_syntax_raises_no_false_alarm(write):
    write("other.lark", 'greeting: "hi"\n')
    text = r"""
%import common.WS
%import common (INT)
%import other.greeting -> hello
%import numbers (number)
%declare CITY
%ignore WS
?start: list{item, ","} | hello -> greet   # a comment with words
list{x, sep}: x (sep x)*
!item.2: "a // b" | /c|d\/e/i INT | "q"i LETTER~2..3
       // between
       | CITY number
LETTER: "a".."z" | _UNDER
_UNDER: "_"
%extend item: "z"
"""
    assert found(write, text) == []


def test_a_missing_start_and_a_syntax_error_are_reported(write):
    assert found(write, 'a: "x" b\nb: "y"\n') == [(0, "undefined", "start")]
    checked = semparse.inspect_grammar(write("g.lark", 'start: missing\n  | ("x"\n'))
    assert [each.kind for each in checked.problems] == ["undefined", "invalid"] and not checked.complete


def test_the_command_lists_problems_and_fails_only_on_errors(cli, write):
    shown = cli("inspect", "-g", write("g.lark", BROKEN))
    assert shown.exit_code == 2
    assert "g.lark:9: undefined: sentence uses nmae, which is not defined; did you mean name?" in shown.stdout
    warned = cli("inspect", "-g", write("g.lark", 'start: "a"\nspare: "b"\n'), "--json")
    assert warned.exit_code == 0 and json.loads(warned.stdout)["problems"][0]["line"] == 2
    assert cli("inspect").exit_code == cli("inspect", "-g", "absent.lark").exit_code == 2
