"""Episodes as plain lists, for comparing."""


def steps_of(episodes):
    return [step for episode in episodes for step in episode.steps]


def column(episodes, name):
    return [step.seen.percept[name] for step in steps_of(episodes)]


def actions(episodes):
    return [step.action and str(step.action) for step in steps_of(episodes)]


def contents(episodes):
    """All but where they were read from. True is told from 1, and 1 is the same as 1.0."""

    def flags(step):
        return {name for name, value in step.seen.percept.items() if isinstance(value, bool)}

    return [
        (e.name, e.run, dict(e.meta), e.group, [(step, flags(step)) for step in e.steps])
        for e in episodes
    ]
