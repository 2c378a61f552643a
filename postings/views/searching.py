from django.http import HttpRequest

from postings.models.students import LONGEST_SEARCH


def search_words(request: HttpRequest) -> str:
    return " ".join(request.GET.get("q", "").split())[:LONGEST_SEARCH]
