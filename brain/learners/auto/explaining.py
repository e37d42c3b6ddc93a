"""A model in the user's own words."""

from brain.action import Action
from brain.explanation import Explanation
from brain.learners.auto.model import AutoModel
from brain.learners.auto.registers import Values


def explain(model: AutoModel) -> Explanation:
    return Explanation((f"Rules over {', '.join(model.features)}.",))


def reason(model: AutoModel, row: Values, action: Action) -> str:
    return f"the rules give {action}"
