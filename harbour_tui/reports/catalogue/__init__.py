"""Every report, under the job that it serves."""

from harbour_tui.reports.catalogue.everyday import ATTENTION, CHANGES, SESSIONS, SPEND, TICKETS
from harbour_tui.reports.catalogue.studies import STUDIES as STUDIES

REPORTS_BY_JOB = {
    "See who needs you": ATTENTION,
    "See where the money went": SPEND,
    "Explain a session": SESSIONS,
    "See what came of a ticket": TICKETS,
    "Choose and try a change": CHANGES,
    "Reproduce the published studies": STUDIES,
}
REPORTS = {name: report for reports in REPORTS_BY_JOB.values() for name, report in reports.items()}
