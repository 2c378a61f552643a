from django.contrib import admin

from gradcast.admin import AuditedAdmin, ListedAdmin
from postings.models import Keyword, Posting


@admin.register(Keyword)
class KeywordAdmin(AuditedAdmin):
    list_display = ["name", "kind", "aliases"]
    list_filter = ["kind"]
    search_fields = ["name", "aliases"]


@admin.register(Posting)
class PostingAdmin(ListedAdmin):
    """For deleting. Postings are added and edited on their own pages."""

    list_display = ["title", "employer", "state", "closes_on", "added_on"]
    list_select_related = ["employer"]
    list_filter = ["state"]
    search_fields = ["title", "employer__name"]
