"""The evaluation report: one page that needs nothing else."""

from furiwake.evaluation.report.page import check_report, write_report

__all__ = ["check_report", "write_report"]
