"""For each lever, the function that estimates its saving and finds where it applies."""
