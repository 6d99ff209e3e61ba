"""An evaluation as JUnit XML, which CI systems display."""

from xml.etree.ElementTree import Element, SubElement, indent, tostring

from toolcut.authoring.evals.scores import Evaluation
from toolcut.common.printable import printable


def junit_xml(evaluation: Evaluation) -> str:
    """One test case for each task. It fails if any of its runs did."""
    root = Element("testsuites")
    suite = SubElement(root, "testsuite", name=_text(f"toolcut eval ({evaluation.model or 'search alone'})"))
    for task in evaluation.tasks:
        case = SubElement(suite, "testcase", classname=f"toolcut.eval.{evaluation.mode}", name=_text(task.id))
        if not task.runs:
            SubElement(case, "skipped", message="search alone cannot be scored on this task")
        elif missed := [run for run in task.runs if not run.passed]:
            message = f"{len(missed)} of {len(task.runs)} runs: {missed[0].reason}"
            verdict = SubElement(case, "error" if missed[0].is_error else "failure", message=_text(message))
            verdict.text = "\n".join(_text(run.reason) for run in missed)
    suite.set("tests", str(len(suite)))
    for attribute, tag in (("failures", "failure"), ("errors", "error"), ("skipped", "skipped")):
        suite.set(attribute, str(len(suite.findall(f"testcase/{tag}"))))
    indent(root)
    return f'<?xml version="1.0" encoding="utf-8"?>\n{tostring(root, encoding="unicode")}\n'


def _text(text: str) -> str:
    """XML cannot hold every character that a model can write."""
    return printable(text).translate({0xFFFE: "?", 0xFFFF: "?"})
