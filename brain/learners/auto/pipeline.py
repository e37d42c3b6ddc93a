"""From a data set to a program: labels, derived features and memory, a decision, parameters."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from brain.learners.auto.chance import with_chance
from brain.learners.auto.decision import Decider
from brain.learners.auto.decision_fit import better_estimator, fit_rules, is_whole_story
from brain.learners.auto.definition import Definition, needed_by
from brain.learners.auto.heads import HeadLabels, split_heads
from brain.learners.auto.layout import Layout
from brain.learners.auto.learner import Chance
from brain.learners.auto.memory.delay import Delay
from brain.learners.auto.options.picks import find_picks
from brain.learners.auto.preparation import affordable_steps, item_lists, openings, steps_of
from brain.learners.auto.program import Head, PickedOption, Program
from brain.learners.auto.search import loop
from brain.learners.auto.search.hypothesis import Hypothesis, Problem, free_column, visible
from brain.learners.auto.search.survey import Survey
from brain.learners.auto.search.terms import parameter_registers
from brain.learners.auto.shapes.derivation import derive
from brain.learners.auto.task import Task
from brain.learners.parameters import Parameters
from brain.learners.parameters.estimates import with_estimates
from brain.learners.parameters.labels import Labelled
from brain.learners.parameters.variant import Estimate, Variant
from brain.ml.dataset import NO_ACTION, Dataset
from brain.ml.growth import leaf_of

_SEARCHED_STEPS, _SEARCHED_VALUES = 12_000, 60_000
_REFINED_STEPS = 100_000
_WINDOW_STEPS, _WINDOW_SOURCES = 9, 4
_FEW_FEATURES, _GLANCED_STEPS, _GLANCES = 16, 3000, 2
_FEW_WRONG_OPTIONS = 0.005


def fit_program(dataset: Dataset, seed: int, rules_only: bool, chance: Chance) -> Program:
    task, heads = _derived(dataset, seed, rules_only, chance)
    task, found = _with_formulas(task)
    own, best = _best_hypothesis(task.narrowed(), found)
    if dataset.options and own.error_rate(found, best) > _FEW_WRONG_OPTIONS:
        return _scoring(own, best, found)
    own = own.reading(*best.definitions)
    if own.lessons.params and best.registers and not own.picked:
        own, found = own.labelled()  # a formula may read a register
    own, decider = _decider(own, best)
    task = own.joined(task)
    program = _acting(task, decider, found)
    for each in heads:
        task, head = _head(task, each)
        program = program.but(heads=(*program.heads, head))
    return _trimmed(task, program)


def _derived(
    dataset: Dataset, seed: int, rules_only: bool, chance: Chance
) -> tuple[Task, list[HeadLabels]]:
    """The choice of an action, and the parameters that are decided apart."""
    most = max(_SEARCHED_STEPS, affordable_steps(dataset))
    rows, schema = openings(dataset.ages, dataset.lessons.codes, most), dataset.schema
    steps, given, texts = derive(dataset, rows, steps_of(dataset, rows), remember=not rules_only)
    lessons, heads = dataset.lessons.at(rows), list[HeadLabels]()
    if not dataset.options:
        lessons, heads = split_heads(schema, lessons, texts)
    problem = Problem(Layout(schema), steps, lessons.codes, len(schema.actions), seed)
    return Task(dataset, rows, problem, lessons, rules_only, chance, given), heads


def _with_formulas(task: Task) -> tuple[Task, Labelled]:
    """Where no formula of the percept gives a parameter, one of some registers may."""
    task, found = task.labelled()
    if task.rules_only or not any(found.loose):
        return task, found
    terms = parameter_registers(task.sample(_SEARCHED_STEPS), found.loose)
    return task.reading(*terms).labelled() if terms else (task, found)


def _head(task: Task, head: HeadLabels) -> tuple[Task, Head]:
    """The same search and the same kinds of decision, for one parameter."""
    own = task.labelled_by(head.labels, len(head.values)).narrowed()
    own, best = _best_hypothesis(own, Labelled((), head.labels, ()))
    own, decider = _decider(own.reading(*best.definitions), best)
    return task.joined(own), Head(head.action, head.key, decider, head.values)


def _best_hypothesis(task: Task, found: Labelled) -> tuple[Task, Hypothesis]:
    """Of the ways to label the steps, the one that comes to explain the most."""
    tried, searched = [], max(_SEARCHED_STEPS, _SEARCHED_VALUES // len(task.problem.steps.table))
    # Trees over richly described options are slow and seldom right, so those get a glance only.
    rich = any(len(kind.features) > _FEW_FEATURES for kind in task.dataset.options)
    moves = () if task.rules_only else loop.QUICK if rich else loop.THOROUGH
    for each in _labellings(task):
        start = each.sample(_GLANCED_STEPS if rich else searched).hypothesis()
        best = loop.Search(start, _GLANCES if rich else loop.BUDGET).improve(start, moves)
        tried.append((each, best))
        named = len(task.dataset.schema.actions) <= _FEW_FEATURES or not rich
        if not named or (each.picked and each.error_rate(found, best) <= _FEW_WRONG_OPTIONS):
            break
    task, best = (
        min(tried, key=lambda pair: pair[0].error_rate(found, pair[1])) if tried[1:] else tried[0]
    )
    if task.dataset.options:
        return task, best if rich else loop.simplified(best)
    if not task.rules_only and len(task.rows) > searched:
        best = task.sample(_REFINED_STEPS).hypothesis(best.definitions)  # may show rarer memory
        best = loop.Search(best).improve(best, loop.REFINED)
    if best.registers and len(task.dataset.schema.actions) == 1 and any(found.loose):
        # Where a formula happens to fit a smooth expert is no choice of the expert's, and the
        # recent past always hints at it. So here memory must explain a good deal.
        forgetful = best.having()
        best = (
            forgetful if forgetful.error_rate < 0.01 or best.cost > 0.7 * forgetful.cost else best
        )
    return task, loop.simplified(loop.Search(best).improve(best, loop.FEATURES))


def _labellings(task: Task) -> Iterator[Task]:
    """A choice of an option may follow a rule over the options, or go by the action's name."""
    problem = task.problem
    column = free_column(problem.layout, problem.steps)
    if picked := find_picks(task.dataset, task.rows, problem.steps, column):
        # A step that several ways fit tells nothing of which the expert used.
        which, kinds = picked.labels, problem.kinds
        labels = np.select([which >= 0, which == -1], [kinds + which, problem.labels], NO_ACTION)
        by_picks = task.labelled_by(labels.astype(np.int32), kinds + len(picked.picks))
        if len(by_picks.problem.rows):
            yield replace(by_picks, picked=picked).reading(*picked.picks)
    yield task


def _decider(task: Task, best: Hypothesis) -> tuple[Task, Decider]:
    seed = task.problem.seed
    examples = task.examples
    decider = fit_rules(examples)
    terms = sum(len(each.inputs) for each in best.definitions if not each.remembers)
    if not task.rules_only and not is_whole_story(decider.tree, terms):
        task = task.reading(*(window := _window(best)))
        recent = {each.column: task.problem.steps.table[each.column] for each in window}
        remembered = _remembering(task.given)
        decider = better_estimator(decider, examples, recent, remembered, seed) or decider
    return task, with_chance(decider, examples, task.problem.steps, task.chance)


def _acting(task: Task, decider: Decider, found: Labelled) -> Program:
    """With an estimate for each parameter that follows no exact formula."""
    dataset, lessons, seed = task.dataset, task.lessons, task.problem.seed
    examples, leaves = task.examples, decider.tree.leaves()
    played = {label for leaf in leaves for label in decider.choices(leaf)}
    played |= set(range(examples.kinds)) if decider.estimator else set()
    variants = with_estimates(found, examples.table, lessons, played, seed)
    formulas = [formula for variant in variants for formula in variant.formulas.values()]
    if len(dataset.schema.actions) == 1 and any(isinstance(each, Estimate) for each in formulas):
        decider = decider.but(floor=None)  # a formula and an estimate of it are no choice
    variants = tuple(each.in_kinds(dataset.schema) for each in variants)
    picks = tuple(PickedOption(each.column) for each in task.picked.picks) if task.picked else ()
    parameters = Parameters.fit(dataset) if picks else None
    return Program((), (), decider, variants + picks, None, parameters)


def _scoring(task: Task, best: Hypothesis, found: Labelled) -> Program:
    """Described options get a score each. Any other steps are decided as without options."""
    from brain.learners.auto.options.scores_fit import fit_scorers

    dataset = task.dataset
    # Some register always tells a little of labels that fit so badly.
    kept = best.registers if best.cost < 0.9 * best.having().cost else []
    definitions = list(needed_by([each.column for each in kept], task.given + best.definitions))
    inputs = {column for each in definitions for column in each.inputs}
    whole = steps_of(dataset, np.arange(len(dataset)), only=inputs).plus(*definitions)
    scores = fit_scorers(
        dataset, {r.column: whole.table[r.column] for r in kept}, task.problem.seed
    )
    task = task.reading(*best.definitions)
    listed = np.isin(task.rows, np.concatenate([kind.steps for kind in dataset.options]))
    labels = np.where(listed, NO_ACTION, found.labels).astype(np.int32)
    if (labels != NO_ACTION).any():
        examples = task.labelled_by(labels, len(found.variants)).examples
        decider = with_chance(fit_rules(examples), examples, task.problem.steps, task.chance)
    else:
        decider = Decider(leaf_of(found.labels[found.labels != NO_ACTION]))
    variants: tuple[Variant, ...] = with_estimates(
        found, visible(task.problem.steps.table), task.lessons, (), 0
    )
    variants = tuple(each.in_kinds(dataset.schema) for each in variants)
    return _trimmed(task, Program((), (), decider, variants, scores, Parameters.fit(dataset)))


def _trimmed(task: Task, program: Program) -> Program:
    """With just the definitions and lists that it reads."""
    definitions = tuple(needed_by(program.columns(), task.given))
    read = {column for each in definitions for column in each.inputs}
    lists = item_lists(task.dataset)
    read |= {each.column for each in lists if not each.name and task.picked}  # all kinds of option
    return program.but(
        lists=tuple(each for each in lists if each.column in read), definitions=definitions
    )


def _remembering(definitions: tuple[Definition, ...]) -> set[int]:
    """The columns that are registers, or depend on one."""
    columns: set[int] = set()
    for each in definitions:
        columns |= {each.column} if each.remembers or each.inputs & columns else set()
    return columns


def _window(best: Hypothesis) -> list[Delay]:
    """The last resort: the last steps of the columns whose past still bears on many errors."""
    survey = Survey(best)
    if not best.registers or best.error_rate < 0.04 or not survey.is_puzzling:
        return []
    sources = survey.pool.sources[:_WINDOW_SOURCES]
    lags = [(key, steps + 1) for key in sources for steps in range(_WINDOW_STEPS)]
    return [Delay(column, *lag) for column, lag in enumerate(lags, survey.column)]
