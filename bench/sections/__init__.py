"""Each section is a function of the scale that runs in an empty folder; its docstring is its heading."""
