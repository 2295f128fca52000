"""The tools of both roles. Each is a model of its arguments, and its docstring is what the model reads."""
