"""A few made-up postings."""

import pandas as pd

from postings.ranking.profile import Interest, Profile

JOBS = pd.DataFrame(
    [
        ("Software Engineer", "Write Python services and review code.", "Computing"),
        ("Backend Developer", "Python services, SQL databases, code review.", "Computing"),
        ("Embedded Software Developer", "Firmware code in C++.", None),
        ("Tax Accountant", "Prepare tax returns and audit ledgers.", "Finance"),
        ("Financial Auditor", "Audit ledgers and budgets.", "Finance"),
        ("Payroll Clerk", "Keep ledgers and budgets.", ""),
        ("Ward Nurse", "Care for patients in a hospital.", "Health"),
        ("School Nurse", None, "Health"),
        ("数据分析师", "使用SQL分析用户数据，撰写报告。", "Computing"),
        ("会计助理", "整理凭证，编制财务报表。", "Finance"),
    ],
    columns=["title", "description", "category"],
    index=list("jihgfedcba"),
)


def wanting(*texts, **feedback):
    return Profile([Interest(text) for text in texts], **feedback)


def titled(*titles):
    return pd.DataFrame({"title": titles})


def positions(matches):
    return [match.position for match in matches]
