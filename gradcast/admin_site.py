from django.contrib import admin
from django.contrib.admin.apps import AdminConfig


class RecordsAdminSite(admin.AdminSite):
    site_header = site_title = "Gradcast"
    index_title = "Records and rules"


class RecordsAdminConfig(AdminConfig):
    default_site = "gradcast.admin_site.RecordsAdminSite"
