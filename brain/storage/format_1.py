"""From the contents of a model file of format 1 to those of format 2. Only plain data is used."""

from typing import Any

_CASE_BASED = (
    "knn",
    "tb",
    "n-ordered",
    "n-unordered",
    "weighted",
    "jaccard",
    "edit",
    "ib4",
    "sibl",
)
_NO_LIMITS = [-1e30, 1e30]


def migrated(contents: Any) -> Any:
    learner, schema, model = contents["learner"], contents["schema"], contents["model"]
    if learner in ("auto", "tree"):
        return contents | {
            "model": _scored(model, schema) if "option_kinds" in model else _program(model)
        }
    model = _with_parameters(model)
    if learner == "mlp":
        model = _perceptron(model, contents["settings"]["window"], len(schema["actions"]))
    elif learner in ("bn", "naive-bayes", "indicator", "dbn", "dgbn", "state-machine"):
        model = _with_scales(model, schema["features"])
    elif learner in _CASE_BASED:
        model = {"parameters": model.pop("parameters"), "knowledge": model}
    return contents | {"model": model}


def _with_parameters(data: Any) -> Any:
    """A plugin may keep `Parameters` anywhere in its data."""
    if isinstance(data, list):
        return list(map(_with_parameters, data))
    if not isinstance(data, dict):
        return data
    if data.keys() == {"variants", "trees"} and isinstance(data["trees"], dict):
        trees = {name: _tree(each) for name, each in data["trees"].items()}
        return {"variants": list(map(_variant, data["variants"])), "trees": trees}
    return {key: _with_parameters(value) for key, value in data.items()}


# Rules and formulas


def _condition(old: Any) -> Any:
    column, op, operand, unseen = old
    return (
        [column, op, 0.0, operand, unseen]
        if op.endswith("in")
        else [column, op, operand, [], unseen]
    )


def _event(old: Any) -> Any:
    return list(map(_condition, old))


def _tree(old: Any) -> Any:
    if "if" not in old:
        return {"counts": {str(label): count for label, count in old["counts"]}}
    yes, no = _tree(old["then"]), _tree(old["else"])
    labels = yes["counts"] | no["counts"]
    counts = {key: yes["counts"].get(key, 0) + no["counts"].get(key, 0) for key in labels}
    return {"counts": counts, "condition": _condition(old["if"]), "branches": [yes, no]}


def _variant(old: Any) -> Any:
    formulas = {}
    for key, each in old["formulas"].items():
        formula = dict(zip(("low", "high"), each["limits"], strict=True))
        if "estimator" in each:
            formulas[key] = formula | {
                "type": "estimate",
                "estimator": _ensemble(each["estimator"], 1),
            }
        else:
            formulas[key] = formula | each | {"type": "linear"}
    return {
        "type": "action",
        "name": old["action"],
        "formulas": formulas,
        "typical": old["typical"],
    }


def _program(old: Any) -> Any:
    decider, variants = old["decider"], list(map(_variant, old["variants"]))
    new = decider | {"tree": _tree(decider.get("tree") or decider["sketch"])}
    if "estimator" in decider:
        new["estimator"] = _ensemble(decider["estimator"], len(variants))
    definitions = [*map(_register, old["registers"]), *map(_derived, decider.get("derived", ()))]
    return {"lists": [], "definitions": definitions, "decider": new, "variants": variants}


def _derived(old: Any) -> Any:
    if "sum" in old:
        return {"type": "sum", "column": old["column"], "terms": old["sum"]}
    first, second = _event(old["both"])
    return {"type": "pair", "column": old["column"], "first": first, "second": second}


def _register(old: Any) -> Any:
    new = old | {"type": old["kind"]}
    if old["kind"] == "delay":
        return new | {"when": _event(old["when"])}
    if old["kind"] == "machine":
        return new | {"moves": [[_input(old["tests"], bits), to] for bits, to in old["moves"]]}
    if old["fresh"]:
        return new | {"type": "sum", "terms": [[source, k] for *_, k, source in old["before"]]}
    early, late = (
        [[_event(when), *rest] for when, *rest in old[key]] for key in ("before", "after")
    )
    return new | {"early": early, "late": late, "low": old["limits"][0], "high": old["limits"][1]}


def _input(tests: Any, bits: int) -> Any:
    """A machine's input had a bit for each test."""
    opposites = {"<": ">=", "<=": ">", ">": "<=", ">=": "<", "in": "not in", "not in": "in"}
    held = [test for bit, test in enumerate(tests) if bits >> bit & 1]
    failed = [
        [c, opposites[op], x, not unseen]
        for c, op, x, unseen in tests
        if [c, op, x, unseen] not in held
    ]
    return _event(held + failed)


# Networks and boosted trees


def _layer(weights: Any, biases: Any) -> Any:
    return {"weights": weights, "biases": biases}


def _encoder(numbers: Any, flags: Any, missing: Any, limits: Any) -> Any:
    """From rows of column, centre and spread; rows of column and value; and columns."""
    names = ("numbers", "centres", "spreads"), ("flags", "values")
    parts = {
        k: [row[at] for row in rows]
        for ks, rows in zip(names, (numbers, flags), strict=True)
        for at, k in enumerate(ks)
    }
    return parts | {"missing": list(missing), "limits": limits}


def _ensemble(old: Any, outputs: int) -> Any:
    return {
        "members": [
            _network(each) if each["kind"] == "network" else _boosted(each, outputs) for each in old
        ]
    }


def _boosted(old: Any, outputs: int) -> Any:
    return {
        "type": "boosted",
        "keys": old["columns"],
        "forest": _forest(old["forest"]),
        "binary": outputs == 2,
    }


def _forest(old: Any) -> Any:
    return old | {"threshold": old["threshold"].clip(-1e300, 1e300)}


def _network(old: Any) -> Any:
    """Its flags for observed become flags for not observed, and go last."""
    numbers, flags = old["numbers"], old["flags"]
    keys = sorted({each[0] for each in numbers + flags})
    valued = [at for at, flag in enumerate(flags) if flag[2]]
    seen = [at for at, flag in enumerate(flags) if not flag[2]]
    encoder = _encoder(
        [(keys.index(key), mean, spread) for key, mean, spread in numbers],
        [(keys.index(flags[at][0]), flags[at][2][0]) for at in valued],
        [keys.index(flags[at][0]) for at in seen],
        [-30.0, 30.0],
    )
    first, *others = old["layers"]
    first = first[[*range(len(numbers)), *(len(numbers) + at for at in valued + seen), -1]]
    turned = first[len(first) - 1 - len(seen) : -1]
    first[-1] += turned.sum(axis=0)
    turned *= -1
    *trunk, head = (_layer(each[:-1], each[-1]) for each in (first, *others))
    network = {"activation": "tanh", "trunk": trunk, "head": [head]}
    return {
        "type": "network",
        "keys": keys,
        "encoder": encoder,
        "network": network,
        "slips": old["slips"],
    }


def _perceptron(old: Any, window: int, actions: int) -> Any:
    """Its inputs are sorted into numbers, flags for values, and flags for not observed."""
    table, size = old["inputs"], len(old["inputs"])
    numbers, flags, missing = (table[table[:, 0] == kind, 1:] for kind in range(3))
    order = table[:, 0].argsort(stable=True).tolist()
    step = [*order, *range(size, size + actions)]
    order += [size + lag * len(step) + at for lag in range(window - 1) for at in step]
    *trunk, head = old["layers"]
    trunk[0]["weights"] = trunk[0]["weights"][order]
    network = {"activation": "relu", "trunk": trunk, "head": [head]}
    return old | {
        "inputs": _encoder(numbers, flags, missing[:, 0], [-10.0, 10.0]),
        "network": network,
    }


def _with_scales(old: Any, features: Any) -> Any:
    places = {feature[0]: place for place, feature in enumerate(features)}

    def scale(each: Any) -> Any:
        return each | {"feature": features[place := places[each["feature"]]], "place": place}

    new = old | {"children": [each | {"scale": scale(each)} for each in old.get("children", ())]}
    new["parents"] = {"scales": list(map(scale, old.get("parents", ())))}
    if alphabet := old.get("alphabet"):
        new["alphabet"] = alphabet | {"grid": {"scales": list(map(scale, alphabet["grid"]))}}
    return new


# Scores for options


def _scored(old: Any, schema: Any) -> Any:
    """Where no scorer knew the options, it took the commonest legal action."""
    names = list(schema["actions"])
    variants = [{"type": "action", "name": name, "formulas": {}, "typical": {}} for name in names]
    counts = {str(names.index(name)): count for name, count in old["taken"].items()}
    return {
        "lists": [],
        "definitions": [],
        "decider": {"tree": {"counts": counts}},
        "variants": variants,
        "scores": {"kinds": list(map(_scorer, old["option_kinds"]))},
        "parameters": _with_parameters(old["parameters"]),
    }


def _scorer(old: Any) -> Any:
    inputs = old["inputs"] | {"names": ["the action's name", "category", old["inputs"]["names"]]}
    networks = [*map(_weighted_sum, old["boosted"]), *map(_option_network, old["networks"])]
    trees = _forest(old["boosted"][0]["trees"]) if old["boosted"] else None
    return old | {"inputs": inputs, "networks": networks, "trees": trees}


def _weighted_sum(old: Any) -> Any:
    weights = old["weights"][:, None]
    own = _encoder([(at, usual, 1.0) for at, usual in enumerate(old["usual"])], [], [], _NO_LIMITS)
    network = {"activation": "relu", "trunk": [], "head": [_layer(weights[:0], [0.0])]}
    return {
        "own": own,
        "step": _encoder([], [], [], _NO_LIMITS),
        "network": network | {"options": _layer(weights, [0.0])},
    }


def _option_network(old: Any) -> Any:
    weights = old["weights"]
    own, options = _ramps(old["own"], weights["own"], 0.0)
    step, trunk = _ramps(old["percept"], weights["percept"], weights["percept_bias"])
    head = [
        _layer(weights["context"], weights["first_bias"]),
        _layer(weights["second"], weights["second_bias"]),
        _layer(weights["score"][:, None], [0.0]),
    ]
    network = {"activation": "relu", "trunk": [trunk], "head": head, "options": options}
    return {"own": own, "step": step, "network": network}


def _ramps(old: Any, weights: Any, biases: Any) -> tuple[Any, Any]:
    """An encoder and its first layer, which takes over the subtraction of the means."""
    column, low, high = (old[key].tolist() for key in ("column", "low", "high"))
    switches = range(len(high), len(low))
    flags, missing = (
        [at for at in switches if low[at] > -1.5e30],
        [at for at in switches if low[at] < -1.5e30],
    )
    encoder = _encoder(
        [(column[at], low[at], high[at] - low[at]) for at in range(len(high))],
        [(column[at], low[at]) for at in flags],
        [column[at] for at in missing],
        [0.0, 1.0],
    )
    return encoder, _layer(
        weights[[*range(len(high)), *flags, *missing]], biases - old["mean"] @ weights
    )
