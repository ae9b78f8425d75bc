"""A pytest plugin that reports in TAP on descriptor 9, and obeys ONLY as the shell tests do."""

import os
import re

results = []


def write(*lines):
    os.write(9, ("\n# ".join(lines) + "\n").encode())


def name_of(node_id):
    """As in cases.py/a_refresh_replaces_what_it_names. TAP gives # a meaning."""
    file, _, function = node_id.partition("::")
    parts = (re.sub("^test_", "", part) for part in (os.path.basename(file), function))
    return "/".join(parts).replace("#", "")


def print_result(outcome):
    results.append(outcome.outcome)
    line = f"{len(results)} - {name_of(outcome.nodeid)}"
    if outcome.failed:
        details = f"{outcome.longreprtext}\n{outcome.capstderr}".splitlines()
        write(f"not ok {line}", *details)
    elif outcome.skipped:
        write(f"ok {line} # SKIP {outcome.longrepr[2].replace('Skipped: ', '')}")
    else:
        write(f"ok {line}")


def pytest_collection_modifyitems(items):
    items[:] = [each for each in items if re.search(os.getenv("ONLY", ""), name_of(each.nodeid))]


def pytest_collectreport(report):
    if not report.passed:
        print_result(report)


def pytest_runtest_logreport(report):
    if report.when == "call" or not report.passed:
        print_result(report)


def pytest_sessionfinish():
    write(f"1..{len(results)}")
