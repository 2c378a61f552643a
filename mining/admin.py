from django.contrib import admin

from gradcast.admin import ListedAdmin
from mining.models import UploadedTable


@admin.register(UploadedTable)
class UploadedTableAdmin(ListedAdmin):
    list_display = ["file_name", "owner", "created_at"]
