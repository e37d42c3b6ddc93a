"""What the library raises. A message says where, what was found, and the way out."""


class BrainError(Exception):
    """A mistake that the user can mend. The command line shows it as one line."""


class SchemaError(BrainError):
    """A percept or an action is malformed, or does not fit the model."""


class TraceError(BrainError):
    """A trace cannot be read or written, or holds nothing to learn from."""


class ModelError(BrainError):
    """A model file cannot be read or written."""


class SettingError(BrainError):
    """A name or a value given to a learner, a reader or a command is wrong."""


class PolicyError(BrainError):
    """A policy cannot be loaded, or gave an answer that is not allowed."""
