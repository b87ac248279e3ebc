"""The patrol report as a PDF, fit to send to a client.

`content` puts a report into words, `render` hands them as JSON to `typeset`, which is a process of its own,
and there Typst lays them out with `template/report.typ`.
"""
