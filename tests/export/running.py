"""Playing exported clones in Python, Node and .NET. A case is a model and its episodes."""

import json
import shutil
import subprocess
from importlib.util import module_from_spec, spec_from_file_location
from math import isclose
from pathlib import Path

import pytest

from brain import Situation, export_source

HERE = Path(__file__).parent


def served(model, episodes):
    """An episode is a seed and steps, and a step is a percept, `legal` and `options`."""
    actions = []
    for seed, steps in episodes:
        memory = model.begin(seed)
        for step in steps:
            seen = Situation.of(*step)
            action = model.choose(memory, seen).action
            memory = model.advance(memory, seen, action)
            actions.append({"action": action.name, "params": action.params})
    return actions


def assert_alike(played, expected, what):
    assert len(played) == len(expected)
    for step, (ours, theirs) in enumerate(zip(played, expected, strict=True)):
        where = f"{what}, step {step}: {ours} for {theirs}"
        assert ours["action"] == theirs["action"], where
        assert ours["params"].keys() == theirs["params"].keys(), where
        for key, value in theirs["params"].items():
            given = ours["params"][key]
            if isinstance(value, bool | str):
                assert (given, type(given)) == (value, type(value)), where
            else:
                assert isclose(given, value, rel_tol=1e-9, abs_tol=1e-9), where


def in_python(cases, folder):
    played = []
    for at, (model, episodes) in enumerate(cases):
        export_source(model, path := folder / f"clone{at}.py")
        spec = spec_from_file_location(path.stem, path)
        spec.loader.exec_module(module := module_from_spec(spec))
        clones = [(module.Clone(seed), steps) for seed, steps in episodes]
        played.append([clone.act(*step) for clone, steps in clones for step in steps])
    return played


def in_node(cases, folder):
    node = _tool("node")
    for at, (model, _) in enumerate(cases):
        export_source(model, folder / f"clone{at}.mjs")
    return _play([node, shutil.copy(HERE / "play.mjs", folder)], cases)


def in_dotnet(cases, folder):
    """One run of the SDK's compiler, as C# 9, for all the cases."""
    dotnet = _tool("dotnet")
    version, _, sdks = _run([dotnet, "--list-sdks"]).splitlines()[-1].partition(" ")
    sdks = Path(sdks.strip("[]"))
    *_, libraries = sorted(sdks.parent.glob("packs/Microsoft.NETCore.App.Ref/*/ref/net*"))
    sources = [HERE / "Play.cs"]
    for at, (model, _) in enumerate(cases):
        export_source(model, path := folder / f"Clone{at}.cs")
        path.write_text(f"namespace Case{at} {{\n{path.read_text('utf-8')}}}", "utf-8")
        sources.append(path)
    compiler = [dotnet, sdks / version / "Roslyn/bincore/csc.dll", "-langversion:9"]
    references = [f"-r:{each}" for each in libraries.glob("*.dll")]
    _run([*compiler, f"-out:{folder / 'play.dll'}", *references, *sources])
    runtime = {"name": "Microsoft.NETCore.App", "version": libraries.parent.parent.name}
    settings = {"runtimeOptions": {"framework": runtime}}
    (folder / "play.runtimeconfig.json").write_text(json.dumps(settings))
    return _play([dotnet, folder / "play.dll"], cases)


def _tool(name):
    return shutil.which(name) or pytest.skip(f"{name} is not on PATH")


def _play(command, cases):
    return json.loads(_run(command, json.dumps([episodes for _, episodes in cases])))


def _run(command, given=""):
    done = subprocess.run(command, input=given, capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stdout[:3000] + done.stderr[:3000]
    return done.stdout
