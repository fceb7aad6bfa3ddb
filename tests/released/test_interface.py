"""A program that was written against a release still finds all that it used."""

import inspect
import json
from functools import reduce
from importlib import import_module
from pathlib import Path

import pytest

from graphchef_cli.main import graphchef, main

V1 = Path(__file__).parent / "v1"
RELEASED = json.loads((V1 / "interface.json").read_bytes())
pytestmark = pytest.mark.filterwarnings("ignore::graphchef.errors.GraphChefWarning")


def found(name):
    """`module:attribute.member`"""
    module, path = name.split(":")
    return reduce(getattr, path.split("."), import_module(module))


def keys_of(value, above=""):
    if isinstance(value, list):
        return {key for each in value for key in keys_of(each, above)}
    items = value.items() if isinstance(value, dict) else ()
    return {key for name, each in items for key in (above + name, *keys_of(each, f"{above}{name}."))}


@pytest.mark.parametrize(("name", "then"), RELEASED["calls"].items(), ids=list(RELEASED["calls"]))
def test_every_call_still_binds(name, then):
    signature = inspect.signature(found(name))
    assert list(signature.parameters)[: len(then["positional"])] == then["positional"]
    signature.bind(*then["positional"], **dict.fromkeys(then["keywords"]))
    signature.bind(**dict.fromkeys(then["required"]))


def test_every_name_is_still_there():
    def has(name):
        owner, _, member = name.rpartition("." if "." in name.split(":")[1] else ":")
        holder = found(owner) if ":" in owner else import_module(owner)
        return hasattr(holder, member) or member in inspect.get_annotations(holder)

    assert [name for name in RELEASED["names"] if not has(name)] == []


@pytest.mark.parametrize("command", RELEASED["commands"])
def test_every_flag_is_still_there_and_no_new_one_is_required(command):
    parameters, then = graphchef.commands[command].params, set(RELEASED["commands"][command])
    assert then <= {flag for each in parameters for flag in (*each.opts, *each.secondary_opts)}
    assert {each.opts[0] for each in parameters if each.required} <= then


@pytest.mark.parametrize("command", RELEASED["json"], ids=lambda command: command.split()[0])
def test_every_json_key_is_still_there(command, monkeypatch, capsys):
    monkeypatch.chdir(V1)
    assert main([*command.split(), "--json"]) == 0
    assert set(RELEASED["json"][command]) <= keys_of(json.loads(capsys.readouterr().out))
