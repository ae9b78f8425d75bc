"""The workload of a function case_NAME in the user's own code."""
