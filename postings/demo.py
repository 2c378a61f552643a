"""Synthetic postings for the demo, put together from a few parts."""

from datetime import timedelta

import numpy as np
import pandas as pd
from django.utils import timezone

from gradcast.runs.execution import Listener
from mining.demo.setup import import_synthetic

_COUNT = 240
# A title, its category, what the job is, and the skills that it may ask for.
_JOBS = [
    (
        "Software engineer",
        "Software",
        "Design, build and review services with a product team.",
        "Java, Python, SQL, Git, Linux, data structures, Spring",
    ),
    (
        "Backend developer",
        "Software",
        "Build the servers and databases behind our apps.",
        "Java, Golang, MySQL, Redis, Docker, Linux, Git",
    ),
    (
        "Front-end developer",
        "Software",
        "Turn designs into fast, accessible web pages.",
        "JavaScript, TypeScript, React, Vue, CSS, HTML, Git",
    ),
    (
        "Test engineer",
        "Testing",
        "Plan tests, automate them and track down faults in software.",
        "Python, test automation, SQL, Linux, Git, Java",
    ),
    (
        "Network engineer",
        "Networks",
        "Plan, configure and watch over computer networks.",
        "TCP/IP, Linux, network security, Python, cloud computing",
    ),
    (
        "Security analyst",
        "Networks",
        "Watch for attacks on operating systems and networks.",
        "network security, Linux, TCP/IP, Python, SQL",
    ),
    (
        "Embedded developer",
        "Hardware",
        "Write firmware for sensors and the Internet of Things.",
        "C++, embedded systems, Linux, PCB design, Python",
    ),
    (
        "Data analyst",
        "Data",
        "Query databases, build reports and explain what the figures mean.",
        "SQL, Python, Excel, statistics, Tableau, data visualisation",
    ),
    (
        "Algorithm engineer",
        "Data",
        "Take mathematical modelling from a trial to production.",
        "Python, machine learning, PyTorch, statistics, C++",
    ),
    (
        "IT support",
        "Operations",
        "Help colleagues with their computers, accounts and operating systems.",
        "Linux, customer service, TCP/IP, Excel, English",
    ),
    (
        "Product assistant",
        "Business",
        "Gather what users need, and keep the project on course.",
        "project management, Excel, SQL, user research, English",
    ),
    (
        "Sales trainee",
        "Business",
        "Find customers for our products and look after them.",
        "sales, negotiation, Excel, customer service, English",
    ),
]
_RANKS = ["", "", "", " (graduate scheme)", " (junior)", " (senior)"]
_CITIES = ["Beijing", "Shanghai", "Shenzhen", "Hangzhou", "Chengdu", "Wuhan", "Xi'an"]


def synthetic_postings(count: int, seed: int) -> pd.DataFrame:
    random, today, rows = np.random.default_rng(seed), timezone.localdate(), []
    for number in range(count):
        title, category, work, skills = _JOBS[random.integers(len(_JOBS))]
        rank, lowest = random.choice(_RANKS), random.integers(6, 14)
        asked = ", ".join(random.choice(skills.split(", "), 4, replace=False))
        employer = f"Example {random.choice(['Group', 'Studio'])} {random.integers(1, 20)}"
        rows.append(
            {
                "title": f"{title}{rank}",
                "employer": employer,
                "description": f"{work}\nYou know some of: {asked}.\nThis posting is synthetic.",
                "category": category,
                "city": random.choice(_CITIES),
                "salary": f"{lowest}k-{lowest + random.integers(2, 6)}k",
                "education": random.choice(["Bachelor", "Master"], p=[0.85, 0.15]),
                "url": f"https://example.com/jobs/{number + 1}",
                "closes_on": today + timedelta(int(random.integers(-20, 240))),
            }
        )
    return pd.DataFrame(rows)


def fill(seed: int, say: Listener) -> None:
    import_synthetic("postings", synthetic_postings(_COUNT, seed), say)
